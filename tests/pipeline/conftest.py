import pytest

import ecr


@pytest.fixture(scope="module")
def local_ray():
    """The address of a Ray that this process has started."""
    with ecr.ray_session():
        import ray

        yield ray.get_runtime_context().gcs_address
