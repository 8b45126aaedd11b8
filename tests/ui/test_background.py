import threading

from gcb.errors import GCBError
from gcb.ui import background
from gcb.views.templates import macros


def test_a_failed_job_says_why_and_can_be_tried_again():
    def fail():
        raise GCBError("The disk is full. Free some space, or set GCB_HOME to another folder.")

    is_over = threading.Event()
    job = background.start("doomed", fail)
    background.start("the next", lambda: [is_over.set()])
    assert is_over.wait(60)
    shown = macros("parts").job_state(job)
    assert "The disk is full. Ask whoever runs this server" in shown
    assert "Try again" in shown
    assert background.start("doomed", fail) is job
    background.forget_failures()
    assert background.find("doomed") is None
