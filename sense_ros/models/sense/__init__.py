"""SENSE: stereo open-vocabulary segmentation on a frozen backbone."""
