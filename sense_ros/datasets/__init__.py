"""Labelled data, one file a format."""

from sense_ros.datasets.dataset import Dataset, Sample, SampleFiles
from sense_ros.datasets.formats import FORMATS, format_of, open_dataset
from sense_ros.datasets.shapes import VOID

__all__ = ["FORMATS", "VOID", "Dataset", "Sample", "SampleFiles", "format_of", "open_dataset"]
