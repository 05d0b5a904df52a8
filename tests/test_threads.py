import multiprocessing
import os
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import truepca
from tests.exactness import assert_exact, correlated
from truepca.threads import share, single_threaded_blas

DATA = correlated(60_000, 40)


def blas_threads():
    return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]


def threads_used():
    return len(set(share(lambda tasks: (list(tasks), threading.get_ident())[1], range(8), 8)))


def test_concurrent_fits_are_right_and_restore_the_limit():
    with threadpool_limits(2):
        with ThreadPoolExecutor(8) as pool:
            models = list(pool.map(lambda _: truepca.fit(DATA, 3), range(24)))
        assert set(blas_threads()) == {2}
    assert_exact(models[0], DATA)
    for model in models:
        np.testing.assert_array_equal(model.components, models[0].components)


def test_interrupt_stops_the_work_and_restores_the_limit():
    def interrupt(progress):
        raise KeyboardInterrupt

    with threadpool_limits(2):
        truepca.fit(DATA, 3)
        running = set(threading.enumerate())
        with pytest.raises(KeyboardInterrupt):
            truepca.fit(DATA, 3, progress=interrupt)
        assert set(blas_threads()) == {2}
        assert set(threading.enumerate()) < running  # the workers have ended


def test_workers_serve_the_next_pass_and_keep_nothing_alive():
    def workers():
        return share(lambda tasks: threading.current_thread(), range(2), 2)

    with threadpool_limits(2):
        threads = {thread for _ in range(20) for thread in workers()}
        data = DATA.copy()
        reference = weakref.ref(data)
        truepca.fit(data, 3).transform(data)
        del data
        workers()
    assert len(threads) < 10
    assert reference() is None


def test_a_pass_inside_a_pass_has_workers_of_its_own():
    def outer(tasks):
        return sum(sum(share(sum, range(10), 2)) for _ in tasks)

    with threadpool_limits(2):
        assert share(outer, range(4), 2) == [90, 90]


def test_fit_after_the_main_thread_has_ended():
    script = """
import threading, numpy, truepca
data = numpy.random.default_rng(0).standard_normal((40_000, 40))
before = truepca.fit(data, 3).eigenvalues
def later():
    threading.main_thread().join()
    print((truepca.fit(data, 3).eigenvalues == before).all())
threading.Thread(target=later).start()
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "True"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_fork_after_a_fit_finds_no_worker_and_fits_again():
    script = """
import os, threading, numpy, threadpoolctl, truepca
threadpoolctl.threadpool_limits(2)
data = numpy.random.default_rng(0).random((60_000, 40))
first = truepca.fit(data, 3).eigenvalues
assert threading.active_count() == 2
if os.fork() == 0:
    os._exit(int((truepca.fit(data, 3).eigenvalues != first).any()))
assert threading.active_count() == 1
assert os.wait()[1] == 0
assert (truepca.fit(data, 3).eigenvalues == first).all()
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=60)


@pytest.mark.parametrize("limit", [1, 2])
def test_outer_limit_is_honoured(limit):
    with threadpool_limits(limit):
        assert threads_used() == limit


def test_omp_num_threads_is_honoured():
    script = "import numpy, truepca.threads as t; print(len(t.share(list, range(8), 8)))"
    environment = {k: v for k, v in os.environ.items() if not k.endswith("_NUM_THREADS")}
    output = subprocess.check_output(
        [sys.executable, "-c", script], env=environment | {"OMP_NUM_THREADS": "1"}
    )
    assert int(output) == 1


def test_small_input_uses_no_thread(monkeypatch):
    monkeypatch.setattr(ThreadPoolExecutor, "submit", lambda *_: pytest.fail("a thread was used"))
    assert truepca.fit(DATA[:3000], 2).transform(DATA[:3000]).shape == (3000, 2)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_fit_after_forking_while_another_thread_holds_the_limit():
    def child():
        assert set(blas_threads()) == {2}
        assert_exact(truepca.fit(DATA, 3), DATA)

    def hold():
        with single_threaded_blas():
            held.set()
            done.wait()

    held, done = threading.Event(), threading.Event()
    with threadpool_limits(2):
        holder = threading.Thread(target=hold)
        holder.start()
        held.wait()
        process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
        process.start()
        done.set()
        holder.join()
        process.join(120)
    assert process.exitcode == 0


def test_under_joblib():
    for model in joblib.Parallel(n_jobs=2)(joblib.delayed(truepca.fit)(DATA, 3) for _ in range(2)):
        assert_exact(model, DATA)


def test_progress_rises_to_the_total():
    reports = []
    truepca.fit(DATA, 3, progress=reports.append)
    done = [report.done for report in reports]
    assert len(done) > 1
    assert done == sorted(done)
    assert reports[-1] == ("covariance", len(DATA), len(DATA))


def test_import_and_fit_load_no_heavy_library():
    script = (
        "import sys, truepca; truepca.fit([[1, 2], [2, 1], [4, 4]]).transform([1, 2]); "
        "print([m for m in ('sklearn', 'pandas', 'matplotlib', 'polars') if m in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
