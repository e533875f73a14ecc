"""The JSON Schema of a spec, for editors."""

from rolecast.spec.forms import Schema, Section
from rolecast.spec.model import Spec

#: The latest draft that editors know in full.
_DRAFT = "http://json-schema.org/draft-07/schema#"


def json_schema() -> Schema:
    return {"$schema": _DRAFT, "title": "rolecast spec", **Section(Spec).schema()}
