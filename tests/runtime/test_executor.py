import threading

from dss_core.runtime.executor import limited_to, run_briefly, run_tasks


def test_work_within_a_task_stays_on_that_tasks_thread():
    def threads_used(_):
        return {threading.get_ident(), *run_briefly(lambda _: threading.get_ident(), range(20))}

    with limited_to(3):
        used = list(run_tasks(threads_used, range(30)))
    assert {len(each) for each in used} == {1}
    assert len(set.union(*used)) <= 3
