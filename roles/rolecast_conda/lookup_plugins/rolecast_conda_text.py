"""Returns the text of a file beside the playbook, in whichever of Unicode's encodings it has.

The action plugin must not read the file itself: rolecast keys a step on a shipped action's arguments alone.
"""

import json
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase

LARGEST = 32 << 20


class LookupModule(LookupBase):  # type: ignore[misc]
    def run(self, terms: list[str], variables: Any = None, **_: object) -> list[str]:
        [name] = terms
        try:
            with Path(self._loader.get_basedir(), name).open("rb") as file:
                data = file.read(LARGEST + 1)
            if len(data) > LARGEST:
                raise AnsibleLookupError(f"cannot use {name}: it is larger than {LARGEST >> 20} MiB.")
            return [data.decode(json.detect_encoding(data))]
        except OSError as error:
            hint = "Give its path from the folder of the spec, or of the playbook."
            raise AnsibleLookupError(f"cannot read {name}: {error.strerror}. {hint}") from None
        except UnicodeError as error:
            raise AnsibleLookupError(f"cannot read {name}: {error}. Save it as UTF-8.") from None
