"""The contract checks, installed plugins, the launchers, and the project as a package."""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile

import pandas as pd
import pytest

import hawkesbench as hb
from hawkesbench.plugins.calling import Invalid
from hawkesbench.plugins.checks import CHECKS, Breach
from helpers import ROOT, call, cli, outcomes, plugin

EXAMPLE = ROOT / "docs" / "example_plugin"
RIGHT = (
    f"found = hb.load_method({str(EXAMPLE / 'lagged_counts' / 'method.py')!r}).recover(events, hints).edges.toarray()\n"
)
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation"]


@pytest.mark.parametrize(
    ("check", "fault"),
    [
        ("orientation", "found = found.T"),
        ("easy recovery", "np.fill_diagonal(found, False)"),
        ("relabelled nodes", "found[1] = False"),
        ("determinism", "found = np.random.default_rng().random(found.shape) < 0.5"),
        ("input unchanged", "events.nodes.base[0] ^= 1"),
        ("silent nodes", "found[events.counts == 0, 1] = True"),
        ("tiny input", "found[0, 0] |= len(events) == 0"),
        ("no edges on noise", "found[0, 1] |= not found.any()"),
    ],
)
def test_each_check_catches_its_fault(tmp_path, check, fault):
    method = hb.load_method(plugin(tmp_path, "wrong", f"{RIGHT}{fault}\nreturn hb.Estimate(found)"))
    with pytest.raises((Breach, Invalid)):
        CHECKS[check](method)


def test_the_command_and_the_helper_report_a_transposed_method(tmp_path):
    path = plugin(tmp_path, "transposed", f"{RIGHT}return hb.Estimate(found.T)")
    assert re.search(r"failed +orientation.*\[target, source\]", call("check", path, status=1))
    with pytest.raises(AssertionError, match="orientation failed"):
        hb.assert_contract(path)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("mine", "import nowhere", "ModuleNotFoundError"),
        ("mine", "x = 1", "must define one"),
        ("bayes", "x = 1", "is taken"),
        (
            "mine",
            "import hawkesbench as hb\nclass M(hb.Method):\n  h: int = 1\n  def recover(s, e, h): ...",
            "@dataclass",
        ),
    ],
)
def test_a_file_that_is_no_method_says_why(tmp_path, name, text, message):
    (tmp_path / f"{name}.py").write_text(text)
    with pytest.raises(hb.InputError, match=message):
        hb.load_method(tmp_path / f"{name}.py")


@pytest.fixture(scope="module")
def with_plugins(tmp_path_factory):
    """An environment with the example package installed, and another that is broken and claims a taken name."""
    site = tmp_path_factory.mktemp("site")
    source = shutil.copytree(EXAMPLE, tmp_path_factory.mktemp("source") / "plugin")
    subprocess.run([*PIP, "install", *OFFLINE, "--target", site, source], check=True)
    info = site / "rogue-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: rogue\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[hawkesbench.methods]\nbroken = rogue:Gone\nadm4 = rogue:Gone\n")
    return {**os.environ, "PYTHONPATH": str(site)}


@pytest.mark.xdist_group("plugins")
def test_a_broken_plugin_harms_only_itself_and_a_duplicate_is_refused(with_plugins):
    listed = cli("list", env=with_plugins)
    assert re.search(r"broken +BROKEN", listed)
    assert re.search(r"lagged_counts_fine +lagged_counts on narrow bins", listed)
    assert "claimed by both" in cli("run", "method=adm4", env=with_plugins, status=2)


SCENARIO = """
import numpy as np
import hawkesbench as hb

class Ring(hb.Scenario):
    def draw(self, d, T, rng):
        network = hb.Network(1.0, 0.4 * np.roll(np.eye(d), 1, axis=0), 1.0)
        return hb.Instance(hb.simulate(network, T, rng), network.edges)

    def hints(self):
        return hb.Hints(beta=1.0)
"""
WITH_RAY_HEAD = """
import os, subprocess, sys, ray
head = ray.init("local", num_cpus=2, resources={"ours": 2}, include_dashboard=False, object_store_memory=10**8)
sys.exit(subprocess.run(sys.argv[1:], env={**os.environ, "RAY_ADDRESS": head.address_info["gcs_address"]}).returncode)
"""
THREADS = "assert int(os.environ['NUMBA_NUM_THREADS']) == int(os.environ['OPENBLAS_NUM_THREADS']) == 1\n"


def launch(folder, env, *arguments, prefix=()):
    plugin(folder, "from_path", f"{THREADS}{RIGHT}return hb.Estimate(found)")
    (folder / "ring.py").write_text(SCENARIO)
    cell = ["method=lagged_counts_fine,from_path.py", "scenario=ring.py", "d=4", "T_over_log_d=[60,200]", "trials=5"]
    cli("run", "-m", *cell, "wandb.mode=disabled", *arguments, cwd=folder, env=env, prefix=prefix)
    return outcomes(folder / "results")


@pytest.fixture(scope="module")
def in_turn(tmp_path_factory, with_plugins):
    records = launch(tmp_path_factory.mktemp("basic"), with_plugins, "workers=1")
    assert len(records) == 20
    assert 0 < records.exact.mean() < 1
    return records


@pytest.mark.xdist_group("plugins")
@pytest.mark.parametrize("arguments", ["launcher=joblib shards=2 shard=0,1", "launcher=submitit_local"])
def test_launchers_and_shards_give_identical_records(tmp_path, with_plugins, in_turn, arguments):
    pd.testing.assert_frame_equal(launch(tmp_path, with_plugins, *arguments.split()), in_turn)


@pytest.mark.xdist_group("plugins")
def test_a_running_ray_cluster_is_joined_and_gives_identical_records(tmp_path, with_plugins, in_turn):
    if not importlib.util.find_spec("ray"):
        pytest.skip("Ray is not installed")
    # Ray asks cloud metadata addresses at start, so it may only ever see a loopback interface here.
    up = "import fcntl, socket, struct; fcntl.ioctl(socket.socket(), 0x8914, struct.pack('16sH22x', b'lo', 0x41))"
    prefix = ["unshare", "-rn", "sh", "-c", f'"{sys.executable}" -c "{up}" && exec "$@"', "sh"]
    if not shutil.which("unshare") or subprocess.run([*prefix, "true"], check=False).returncode:
        pytest.skip("no private network namespace is available")
    # Only this head has the resource that the jobs ask for. It starts inside the namespace, and ends with the sweep.
    prefix += [sys.executable, "-c", WITH_RAY_HEAD]
    env = {**with_plugins, "HOME": str(tmp_path), "RAY_USAGE_STATS_ENABLED": "0"}
    arguments = ["launcher=ray", "+hydra.launcher.ray.remote.resources={ours:1}"]
    pd.testing.assert_frame_equal(launch(tmp_path, env, *arguments, prefix=prefix), in_turn)


def test_it_runs_from_a_wheel_and_from_a_git_url_beside_a_conf_folder(tmp_path):
    source = tmp_path / "source"
    for name in ("bench", "methods", "conf"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__", "*.egg-info"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    files = [path.relative_to(source) for path in source.glob("*/**/*") if path.is_file()]
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "Test"]):
        subprocess.run([*git, *step], check=True)
    subprocess.run([*PIP, "wheel", *OFFLINE, "-w", tmp_path, f"git+{source.as_uri()}"], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    packed = {re.sub(r"^(bench|methods)/", "", path.as_posix()).replace("conf/", "hawkesbench/conf/") for path in files}
    assert packed <= set(zipfile.ZipFile(wheel).namelist())

    # The new environment borrows the libraries, but not their .pth files, so it cannot see the checkout.
    venv.create(tmp_path / "env")
    python = tmp_path / "env" / "bin" / "python"
    subprocess.run([*PIP, "--python", python, "install", *OFFLINE, wheel], check=True)
    (site,) = tmp_path.glob("env/lib/*/site-packages")
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    shutil.rmtree(source)
    work = tmp_path / "work"
    (work / "conf").mkdir(parents=True)
    (work / "conf" / "__init__.py").write_text("raise SystemExit('not ours')")
    (work / "conf" / "config.yaml").write_text("trials: nonsense")
    assert str(site) in subprocess.check_output(
        [python, "-c", "import hawkesbench as h; print(h)"], text=True, cwd=work
    )
    run = ["run", "method=two_stage_paper", "d=4", "T_over_log_d=3000", "trials=2", "ceiling_up_to=0"]
    subprocess.run([python.with_name("hawkesbench"), *run], cwd=work, check=True)
    assert hb.load_results(work / "results").exact.all()
    assert (work / "results" / "report" / "index.html").exists()
