import os
from pathlib import Path

import pytest
from hypothesis import settings

from sense_ros.process import spare_full_collections

spare_full_collections()
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"  # as Humble always does
# The hub's client overflows on connecting if this is over 24 days, as it is with some mirrors.
os.environ["HF_HUB_ETAG_TIMEOUT"] = str(min(int(os.environ.get("HF_HUB_ETAG_TIMEOUT", "10")), 86400))
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets, which are not part of the project."""
    folder = Path(os.environ.get("SENSE_ROS_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("no public data sets: set SENSE_ROS_TEST_DATA")
    return folder


@pytest.fixture(scope="session")
def motorcycle():
    """A real stereo pair and its true disparity (Scharstein et al. 2014)."""
    from skimage.data import stereo_motorcycle

    return stereo_motorcycle()


@pytest.fixture(scope="session")
def shared_segmenter():
    from sense_ros import Segmenter

    return Segmenter(preset="fast", engine="torch")


@pytest.fixture
def segmenter(shared_segmenter):
    """A real Segmenter on the fast preset, loaded once. What a test configures is undone after it."""
    before = dict(shared_segmenter.given)
    yield shared_segmenter
    shared_segmenter.configure(**{**dict.fromkeys(shared_segmenter.given), **before})


@pytest.fixture(scope="module")
def own_feature_cache(tmp_path_factory):
    from sense_ros.training import caches

    folder = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(caches, "cache_folder", lambda: folder)
        yield
