"""Labelled data, one file a format."""

from sense_ros.datasets.dataset import VOID, Dataset, Sample, SampleFiles
from sense_ros.datasets.formats import FORMATS, open_dataset

__all__ = ["FORMATS", "VOID", "Dataset", "Sample", "SampleFiles", "open_dataset"]
