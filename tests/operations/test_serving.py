import psutil
import pytest

from portal.launcher import is_listening
from tests.support.servers import free_port, wait_for


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(("killed", "status"), [("serve", -9), ("its web server", 3)])
def test_no_process_outlives_a_killed_portal_or_keeps_its_port(local, killed, status):
    port = free_port()
    serve = psutil.Process((started := local.portal("serve", port=port)).pid)
    web = next(child for child in serve.children() if "granian" in child.cmdline())
    wait_for(lambda: len(web.children()) > 1 and is_listening("127.0.0.1", port))
    family = serve.children(recursive=True)
    (serve if killed == "serve" else web).kill()
    assert started.wait(60) == status
    wait_for(lambda: all(map(has_ended, family)))
    assert not is_listening("127.0.0.1", port)
