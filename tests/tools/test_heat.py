"""The MPI example."""

import math
import re
import shutil

import pytest

# Open MPI's settings for a small machine, or a container, where the tests run as root.
SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    # Open MPI leaks from plug-ins that it has unloaded, which no suppression can name.
    "LSAN_OPTIONS": "detect_leaks=0",
}


@pytest.fixture
def heat(run, build):
    mpirun, program = shutil.which("mpirun"), build / "examples/heat"
    if not mpirun or not program.exists():
        pytest.skip("there is no MPI")
    return lambda ranks, **options: run(mpirun, "-n", str(ranks), program, **SETTINGS, **options)


def hottest_in_theory(rows=250, columns=384, steps=200):
    """The example starts from one sine mode, which the heat equation only damps."""
    wave_number_squared = (2 * math.pi / (rows + 1)) ** 2 + (math.pi / (columns - 1)) ** 2
    return 60 + 40 * math.exp(-0.125 * wave_number_squared * steps)


@pytest.mark.parametrize("ranks", [2, 3])
def test_ranks_take_devices_in_turn_and_match_one_rank(heat, dlgpu, ranks):
    two_devices = {"DLGPU_DEVICES": "opencl:cpu", "POCL_DEVICES": "pthread pthread"}
    if dlgpu("info", "1", status=None, **two_devices).returncode:
        pytest.skip("there is no PoCL")
    output = heat(ranks, **two_devices).stdout
    device_of = dict(re.findall(r"Rank (\d) is running on opencl device (\d+)", output))
    assert len(device_of) == ranks
    assert device_of["0"] != device_of["1"]
    assert ranks == 2 or device_of["2"] == device_of["0"]
    hottest = re.search(r"hottest point is at ([\d.]+); 0 of 96000 points differ", output)
    assert float(hottest[1]) == pytest.approx(hottest_in_theory(), abs=0.01)


def test_without_a_device_the_job_ends_and_says_why(heat):
    assert "DLGPU_DEVICES" in heat(2, status=1, DLGPU_DEVICES="none").stderr
