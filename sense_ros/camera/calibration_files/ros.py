"""camera_calibration's YAML and INI (ost.txt), and a CameraInfo as `ros2 topic echo` prints it."""

from types import SimpleNamespace

from sense_ros.camera.calibration_files.documents import Document, Rig, entries, keyed
from sense_ros.camera.optics import Camera, numbers
from sense_ros.errors import SenseError

_ROI = ("x_offset", "y_offset", "width", "height")


def read(documents: list[Document]) -> list[Rig]:
    described = [_cameras_in(document) for document in documents]
    if not any(described):
        return []
    cameras = [camera for own in described for camera in own]
    if not all(described) or len(cameras) > 2:
        raise SenseError("expected one file for both cameras, or one for each")
    return [tuple(map(_camera, cameras))]


def _cameras_in(document: Document) -> list[Document]:
    if "projectionmatrix" in document or {"p", "distortionmodel"} <= document.keys():
        return [document]
    cameras, image = [], {}
    for title, section in document.get("sections", ()):
        if title == "image":
            image = section
        elif "projection" in section:
            cameras.append(image | section)
    return cameras


def _camera(fields: Document) -> Camera:
    roi = keyed(fields.get("roi"))
    region = numbers("roi", [roi.get(name.replace("_", ""), 0) for name in _ROI], 4)
    binning = numbers("the binning", [fields.get(f"binning{axis}", 0) for axis in "xy"], 2)
    info = SimpleNamespace(
        p=entries(fields, "projectionmatrix", "projection", "p"),
        k=entries(fields, "cameramatrix", "k"),
        r=entries(fields, "rectificationmatrix", "rectification", "r"),
        d=entries(fields, "distortioncoefficients", "distortion", "d"),
        distortion_model=fields.get("distortionmodel", ""),
        width=fields.get("imagewidth", fields.get("width", 0)),
        height=fields.get("imageheight", fields.get("height", 0)),
        roi=SimpleNamespace(**dict(zip(_ROI, region, strict=True))),
        binning_x=binning[0],
        binning_y=binning[1],
    )
    if not info.distortion_model and "distortion" in fields and len(info.d) == 4:
        info.distortion_model = "equidistant"  # the INI names no model, and a pinhole's has five coefficients or more
    if not info.p:
        raise SenseError("the projection matrix holds no numbers")
    return Camera.from_info(info)
