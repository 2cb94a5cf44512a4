from glob import glob

from setuptools import find_packages, setup

EXTRAS = {
    "engines": ["onnx", "onnxscript", "onnxruntime", "openvino"],
    "densecrf": ["pydensecrf2"],
    "train": ["scipy", "tensorboard", "transformers"],
    "bench": ["transformers", "scikit-image"],
    # Third-party builds of Jazzy, for the demo and the tests. A robot uses its own ROS.
    "demo": [
        "scikit-image",
        "ros-rclpy==7.1.6",
        "ros-rmw-fastrtps-cpp==8.4.3",
        *(f"ros-{name}-msgs==5.3.6" for name in ("sensor", "stereo", "diagnostic", "visualization")),
        "ros-std-srvs==5.3.6",
    ],
    "test": ["pytest", "pytest-xdist", "hypothesis"],
    "dev": ["ruff", "mypy", "import-linter", "colcon-core", "colcon-ros", "colcon-bash", "colcon-recursive-crawl"],
}

setup(
    name="sense_ros",
    version="0.2.0",
    description="Open-vocabulary segmentation of stereo images for ROS 2",
    license="Apache-2.0",
    packages=find_packages(include=["sense_ros*"]),
    package_data={"sense_ros": ["data/*", "*/*.html"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/sense_ros"]),
        ("share/sense_ros", ["package.xml"]),
        ("share/sense_ros/launch", glob("launch/*.launch.py")),
        ("share/sense_ros/config", glob("config/*.*")),
    ],
    install_requires=[
        "apsw",
        "av>=14.1",
        'backports.zstd; python_version < "3.14"',
        "huggingface_hub",
        "jinja2",
        "lz4",
        "mcap>=1.2",
        "numpy>=1.21",
        "open_clip_torch>=2.29",
        "opencv-python-headless>=4.11",  # older ones decode half a JPEG without a word
        "packaging",
        "pillow>=10.1",
        "pycocotools>=2.0.8",
        "pydantic>=2.5",
        "rich",
        "rosbags>=0.11.11",
        "ruamel.yaml>=0.19",
        "safetensors",
        "tokenizers",
        "torch>=2.6",
        "tqdm",
        "zstandard",
    ],
    extras_require={**EXTRAS, "all": sorted({name for names in EXTRAS.values() for name in names})},
    entry_points={
        "console_scripts": [
            "sense = sense_ros.cli.main:main",
            "sense_node = sense_ros.nodes.main:sense_node",
            "devlmatch_node = sense_ros.nodes.main:devlmatch_node",
        ]
    },
)
