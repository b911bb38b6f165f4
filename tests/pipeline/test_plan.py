from hypothesis import given
from hypothesis import strategies as st

from ecr import cluster
from ecr.pipeline.plan import Devices, actors_per_gpu, plan_pools

DEVICES = st.builds(
    Devices, st.integers(1, 200), st.integers(1, 64), st.integers(1, 9), st.sampled_from([1, 2, 4, 8])
) | st.builds(Devices, st.integers(1, 200), st.just(0), st.integers(1, 9))


@given(DEVICES, st.none() | st.integers(1, 300), st.sampled_from(["auto", "shared", "separate"]))
def test_a_plan_fits_and_leaves_a_cpu_free(devices, workers, kind):
    pools = plan_pools(devices, workers, kind)
    assert [stage for pool in pools for stage in pool.stages] == ["extract", "encode", "score"]
    assert all(pool.size >= 1 and bool(pool.gpus) == bool(devices.gpus) for pool in pools)
    assert sum(pool.size * pool.gpus for pool in pools) <= devices.gpus
    assert sum(pool.size * pool.cpus for pool in pools) <= devices.cpus - 1


def test_few_devices_share_a_pool_and_many_do_not():
    assert [(pool.size, pool.threads) for pool in plan_pools(Devices(2, 0, 1))] == [(2, 1)]
    assert [(pool.size, pool.threads) for pool in plan_pools(Devices(2, 0, 1), workers=1)] == [(1, 2)]
    assert [pool.gpus for pool in plan_pools(Devices(128, 16, 17))] == [1, 1, 1]


def test_actors_share_a_gpu_as_far_as_its_size_and_its_cpus_allow():
    large = {"GPU": 2, "accelerator_type:H100": 1}
    assert [actors_per_gpu(large | {"CPU": cpus}) for cpus in (0, 3, 14, 64)] == [1, 1, 4, 8]
    assert actors_per_gpu({"GPU": 1, "CPU": 32, "accelerator_type:T4": 1}) == 2
    assert [(pool.size, pool.gpus) for pool in plan_pools(Devices(32, 2, 1, 8))] == [(16, 0.125)]


def test_an_embedded_ray_counts_only_the_cores_that_it_may_use(monkeypatch):
    monkeypatch.setattr("ray._private.utils.get_num_cpus", lambda **_: 128)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: {4, 5, 6})
    assert cluster.usable_cpus() == 3
