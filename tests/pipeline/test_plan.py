from hypothesis import given
from hypothesis import strategies as st

from ecr.pipeline.plan import Devices, plan_pools

DEVICES = st.builds(Devices, cpus=st.integers(1, 200), gpus=st.integers(0, 64), nodes=st.integers(1, 9))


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
