"""Runs pytest-benchmark's tests for benchgrind, each in a child that is forked after collection.

plugin.h describes the plan and the report. This process does the same whichever tests are planned, so that a child
starts from the same heap in every selection. PYTEST_DONT_REWRITE
"""
from __future__ import annotations

import gc
import hashlib
import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest
from _pytest.runner import call_and_report

import benchgrind_fixture
from benchgrind_forks import can_fork, in_child, run_apart

FOLDER = Path(__file__).parent
UNFORKABLE = 75

# A pytest that the tests start themselves is none of ours.
ENVIRONMENT = dict(os.environ)
os.environ["PYTEST_PLUGINS"] = os.environ["PYTEST_PLUGINS"].rpartition(__name__)[0].rstrip(",")
PURPOSE = os.environ.pop("BENCHGRIND_PURPOSE")
BENCHMARK_FILES = json.loads(os.environ.pop("BENCHGRIND_CONTEXT", "[]"))
ONLY_TEST = os.environ.pop("BENCHGRIND_ONLY_TEST", None)

OPTIONS = {
    "continue_on_collection_errors": True, "tbstyle": "line", "numprocesses": 0, "dist": "no", "tx": [],
    "benchmark_skip": False, "benchmark_disable": False, "benchmark_save": None, "benchmark_autosave": None,
    "benchmark_json": None, "benchmark_compare": [], "benchmark_compare_fail": None, "benchmark_histogram": [],
}

outcomes: list[pytest.TestReport] = []


def report(**fields: object) -> None:
    with open(FOLDER / "report", "a", encoding="utf-8") as file:
        file.write(json.dumps(fields) + "\n")


def plan_of(item: pytest.Item) -> Path:
    return FOLDER / "plan" / hashlib.sha1(item.nodeid.encode(errors="replace")).hexdigest()


def is_planned(item: pytest.Item) -> bool:
    return os.access(plan_of(item), os.F_OK)


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> None:
    vars(config.option).update({name: value for name, value in OPTIONS.items() if name in config.option})


def pytest_ignore_collect(collection_path: Path, config: pytest.Config) -> bool | None:
    """Once the files with benchmarks are known, the other tests need not be imported."""
    is_test_file = collection_path.suffix == ".py" and collection_path.name != "__init__.py"
    is_needless = is_test_file and os.path.relpath(collection_path, config.rootpath) not in BENCHMARK_FILES
    return True if BENCHMARK_FILES and is_needless else None


def pytest_collectreport(report: pytest.CollectReport) -> None:
    if report.failed and PURPOSE == "discover":
        list_failure(report)


def list_failure(outcome: pytest.CollectReport) -> None:
    cause = outcome.longreprtext.strip().rpartition("\n")[2].lstrip("E ")
    report(name=outcome.nodeid or ".", status="failed", message=f"pytest cannot collect it: {cause}")


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    outcomes.append(report)


def judge(measurement: dict[str, float] | None) -> dict[str, object]:
    for outcome in outcomes:
        crash = getattr(outcome.longrepr, "reprcrash", None)
        if outcome.failed and crash:
            return {"status": "failed", "message": f"{os.path.relpath(crash.path)}:{crash.lineno}: {crash.message}"}
        if outcome.failed:
            causes = [line[1:].strip() for line in outcome.longreprtext.splitlines() if line.startswith("E ")]
            return {"status": "failed", "message": causes[0] if causes else outcome.longreprtext}
        if outcome.skipped:
            reason = outcome.longrepr[2] if isinstance(outcome.longrepr, tuple) else "expected to fail"
            return {"status": "skipped", "message": reason.replace("Skipped: ", "", 1)}
    return {**measurement} if measurement else {"status": "skipped", "message": "it never calls the benchmark fixture"}


def run_test(item: pytest.Item, kept: Any) -> None:
    """Tears down every fixture but those of the node @kept and above."""
    plan = json.loads(plan_of(item).read_bytes())
    meter = benchgrind_fixture.Meter(plan["attempt"], plan["seconds"], plan["wanted"], PURPOSE == "count")
    benchgrind_fixture.take_over(meter)
    item.ihook.pytest_runtest_protocol(item=item, nextitem=kept)
    report(attempt=plan["attempt"], **judge(meter.measurement))


def report_ending(items: list[pytest.Item], code: int) -> None:
    if code == 0:
        return
    ending = f"was killed by {signal.Signals(-code).name}" if code < 0 else f"exited with status {code}"
    for item in filter(is_planned, items):
        report(attempt=json.loads(plan_of(item).read_bytes())["attempt"], status="failed", message=f"it {ending}")


def shared_fixtures(item: Any) -> list[str]:
    definitions = item._fixtureinfo.name2fixturedefs
    return [name for name in item.fixturenames if definitions.get(name) and definitions[name][-1].scope != "function"]


def set_up_shared(item: Any) -> None:
    names, item.fixturenames = item.fixturenames, shared_fixtures(item)
    call_and_report(item, "setup", log=False)
    call_and_report(item, "teardown", log=False, nextitem=item.parent)
    item.fixturenames = names
    item._initrequest()


def run_tests(items: list[pytest.Item], share: bool) -> None:
    run_apart(
        [is_planned(item) for item in items],
        lambda index: run_test(items[index], items[index].parent if share else None),
        lambda index, code: report_ending([items[index]], code),
    )


def run_sharing(items: list[pytest.Item]) -> int:
    """Sets up the fixtures of wider scope once, for all children."""
    set_up_shared(items[0])
    forkable = can_fork()
    if forkable:
        run_tests(items, share=True)
    items[0].session._setupstate.teardown_exact(None)
    return 0 if forkable else UNFORKABLE


def run_group(items: list[pytest.Item]) -> None:
    code = in_child(lambda: run_sharing(items)) if shared_fixtures(items[0]) else UNFORKABLE
    if code == UNFORKABLE:
        run_tests(items, share=False)
    else:
        report_ending(items, code)


def run_afresh(item: pytest.Item) -> None:
    started = item.config.invocation_params
    command = [sys.executable, "-m", "pytest", *started.args]
    environment = {**ENVIRONMENT, "BENCHGRIND_ONLY_TEST": item.nodeid}
    code = subprocess.call(command, cwd=started.dir, env=environment)
    report_ending([item], 0 if code == pytest.ExitCode.TESTS_FAILED else code)


def run_all(items: list[pytest.Item]) -> None:
    groups: dict[object, list[pytest.Item]] = {}
    for item in items:
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        key = item.parent, *[(name, id(parameters.get(name))) for name in shared_fixtures(item)]
        groups.setdefault(key, []).append(item)
    # No benchmark's collections are to walk pytest's objects, or other tests'.
    gc.collect()
    gc.freeze()
    if not can_fork():
        for item in filter(is_planned, items):
            run_afresh(item)
        return
    listed = list(groups.values())
    run_apart(
        [True in [is_planned(item) for item in group] for group in listed],
        lambda index: run_group(listed[index]),
        lambda index, code: report_ending(listed[index], code),
    )


def list_tests(items: list[pytest.Item], config: pytest.Config) -> None:
    if not hasattr(config, "_benchmarksession"):
        report(error="pytest-benchmark is not installed, or not loaded")
    if not items and (config.option.keyword or config.option.markexpr):
        report(error="its filter matches no benchmark")
    for item in items:
        report(name=item.nodeid)
    files = {str(node.path) for item in items for node in item.listchain() if isinstance(node, pytest.Module)}
    report(context=json.dumps(sorted(os.path.relpath(file, config.rootpath) for file in files)), listed=True)


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session: pytest.Session) -> bool:
    by_name = {item.nodeid: item for item in session.items if "benchmark" in getattr(item, "fixturenames", ())}
    session.testsfailed, session.testscollected = 0, 1  # the report has the outcome, and not the exit status
    if PURPOSE == "discover":
        list_tests(list(by_name.values()), session.config)
    elif ONLY_TEST:
        run_test(by_name[ONLY_TEST], None)
    else:
        run_all(list(by_name.values()))
    return True
