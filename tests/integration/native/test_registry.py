"""With no engine: a base comes from its registry, and the image and its steps go to one."""

import json

from registry_servers import registry_server
from support import docker


def test_pull_push_and_share_the_cache(project, base_image, tmp_path):
    docker("save", "--output", tmp_path / "base.tar", base_image)
    project.env |= {"DOCKER_HOST": f"unix://{tmp_path}/no-engine"}
    project.write({"roles": ["word"]}, {"word": [{"shell": "echo word > /word"}]})
    with registry_server() as server:
        base, image = f"{server}/base:latest", f"{server}/image:latest"
        project.outside(f"skopeo copy --dest-tls-verify=false docker-archive:../base.tar docker://{base}")
        words = ["--base", base, "--image", image]
        first = project.build(*words, "--push", "--cache-to", f"{server}/cache", verify=True)
        pushed = json.loads(project.outside(f"skopeo inspect --tls-verify=false --raw docker://{image}"))
        assert pushed["config"]["digest"] == first.image["digest"]
        project.env["ROLECAST_CACHE_DIR"] = str(tmp_path / "empty")
        second = project.build(*words, "--cache-from", f"{server}/cache", "--output", "oci:out")
    assert (second.statuses, second.image["digest"]) == ({"word": "pulled"}, first.image["digest"])
    assert project.call("diff", "oci:out", image, "--runtime=native").status == 0
