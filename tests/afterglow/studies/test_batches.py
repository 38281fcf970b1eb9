"""Batches from the command line: failures, resuming, interruption, and a cluster."""

import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pandas as pd
import psutil
import pytest
from click.testing import CliRunner

from grbstat import InputError, RunError, afterglow, parallel, storage
from grbstat.cli.main import main

LOOPBACK = "127.0.0.1"


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_one_bad_burst_costs_nothing_else_and_can_be_mended(write_bursts, tmp_path):
    folder, out = write_bursts(faint=1e52, lost=1e53), tmp_path / "out"
    (folder / "lost.csv").rename(folder / "moved.csv")
    words = ["afterglow", "batch", str(folder), "--out", str(out), "--workers", "1"]
    result = CliRunner().invoke(main, words)
    assert result.exit_code == 1
    assert "lost failed" in result.stderr
    assert "lost.csv" in (out / "report.html").read_text()
    assert list(storage.read_summary(out, "afterglow batch")["failures"]) == ["lost"]
    made = (out / "fits/faint/samples.csv").stat().st_mtime_ns

    (folder / "moved.csv").rename(folder / "lost.csv")
    assert CliRunner().invoke(main, words).exit_code == 0
    assert (out / "fits/faint/samples.csv").stat().st_mtime_ns == made
    energies = storage.read_csv(out / "table.csv").query("parameter == 'E_iso'")["median"]
    assert energies.tolist() == pytest.approx([1e52, 1e53], rel=0.2)
    fit = afterglow.load(out / "fits/faint")
    alone = afterglow.read_config(folder / "faint.toml").fit(seed=fit.seed, progress=False)
    pd.testing.assert_frame_equal(fit.samples, alone.samples)

    write_bursts(faint=2e52)
    result = CliRunner().invoke(main, words)
    assert result.exit_code == 1
    assert "other data, settings or versions: faint." in result.stderr


def test_files_of_one_name_are_told_apart_by_their_folders(tmp_path):
    for name in ("a/burst.toml", "b/burst.toml", "b/other.TOML", "c/notes.txt"):
        storage.write_text(tmp_path / name, "z = [")
    with pytest.warns(UserWarning, match="failed"):
        result = afterglow.batch([tmp_path / "a", tmp_path / "b", tmp_path / "a"], tmp_path / "out")
    assert list(result.failures) == ["a-burst", "b-burst", "other"]
    for name, message in (("c", "no .toml file"), ("d", "no file or folder")):
        with pytest.raises(InputError, match=message):
            afterglow.batch(tmp_path / name, tmp_path / "out")


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "killed"])
def test_a_stopped_batch_leaves_no_process(write_bursts, tmp_path, how):
    folder = write_bursts(a=1e52, b=1e53)
    for name in "ab":
        slow = f'data = "{name}.csv"\n[sampler]\nlive_points = 50000\n'
        (folder / f"{name}.toml").write_text(slow)
    code = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "from grbstat.cli.main import main; main()"
    )
    words = ["afterglow", "batch", folder, "--out", tmp_path / "out", "--workers", "2", "--quiet"]
    with psutil.Popen([sys.executable, "-c", code, *words], stderr=subprocess.PIPE) as command:
        family = []
        try:
            wait_for(lambda: sum(bool(child.children()) for child in command.children()) == 2)
            family = command.children(recursive=True)
            command.send_signal(how)
            command.wait(60)
            wait_for(lambda: not any(map(is_alive, family)), 30)
        finally:
            for process in filter(is_alive, [command, *family]):
                process.kill()
        if how == signal.SIGINT:
            assert command.stderr.read().strip() == b"Aborted!"


def test_a_cluster_that_loses_a_worker_gives_the_serial_results(write_bursts, tmp_path):
    distributed = pytest.importorskip("distributed")
    folder = write_bursts(a=1e52, b=1e53, c=1e54)
    serial = afterglow.batch(folder, tmp_path / "serial", workers=1, progress=False)
    assert serial.failures == {}
    stuck = tmp_path / "stuck"

    def stall_the_first_fit():
        # A fit is too brief to be caught by watching, so the first of all waits to be killed.
        from grbstat.afterglow.inference.samplers import sampling

        refine = sampling.refine

        def stalling(*arguments):
            with suppress(FileExistsError):
                stuck.symlink_to(str(os.getpid()))
                time.sleep(3600)
            return refine(*arguments)

        sampling.refine = stalling

    quiet = {"dashboard": False, "dashboard_address": f"{LOOPBACK}:0"}
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host=LOOPBACK,
            protocol="tcp",
            scheduler_port=0,
            dashboard_address=None,
            scheduler_kwargs=quiet,
            local_directory=tmp_path / "dask",
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
        ThreadPoolExecutor(1) as thread,
    ):
        workers = [psutil.Process(nanny.pid) for nanny in cluster.workers.values()]
        sockets = [each for p in (psutil.Process(), *workers) for each in p.net_connections()]
        assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {LOOPBACK}
        client.run(stall_the_first_fit)
        options = {"workers": cluster.scheduler_address, "progress": False}
        running = thread.submit(afterglow.batch, folder, tmp_path / "cluster", **options)
        wait_for(lambda: running.done() or stuck.is_symlink())
        assert not running.done()
        (busy,) = (worker for worker in workers if str(worker.pid) == stuck.readlink().name)
        folder.rename(tmp_path / "out of the workers' reach")
        busy.kill()
        result = running.result(300)
    assert not is_alive(busy)
    assert result.failures == {}
    assert list(result.fits) == ["a", "b", "c"]
    for name, fit in serial.fits.items():
        pd.testing.assert_frame_equal(result.fits[name].samples, fit.samples, check_exact=True)
        assert result.fits[name].log_evidence == fit.log_evidence


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(parallel, "TIMEOUT", 0.3)
    with socket.socket() as closed:
        closed.bind((LOOPBACK, 0))
        address = f"tcp://{LOOPBACK}:{closed.getsockname()[1]}"
        with pytest.raises(RunError, match=f"No Dask scheduler answers at {address}"):
            parallel.parallel_map(max, [1], workers=address)
