# The launch arguments that `camera:=NAME` stands for. CameraInfo is looked for beside each image.
# docs/cameras.md gives the source of each name and the driver settings that it needs.
zed:
  left: /zed/zed_node/left/color/rect/image
  right: /zed/zed_node/right/color/rect/image
  fixed_frame: zed_camera_link
zed_legacy:
  left: /zed/zed_node/left/image_rect_color
  right: /zed/zed_node/right/image_rect_color
  fixed_frame: zed_camera_link
realsense:
  left: /camera/camera/color/image_raw
  depth: /camera/camera/aligned_depth_to_color/image_raw
  matcher: depth
  fixed_frame: camera_link
realsense_infra:
  left: /camera/camera/infra1/image_rect_raw
  right: /camera/camera/infra2/image_rect_raw
  fixed_frame: camera_link
oak:
  left: /oak/rgb/image_raw
  depth: /oak/stereo/image_raw
  matcher: depth
  fixed_frame: oak
oak_legacy:
  left: /oak/rgb/image_rect
  depth: /oak/stereo/image_raw
  matcher: depth
  fixed_frame: oak-d-base-frame
stereo_image_proc:
  left: left/image_rect_color
  right: right/image_rect_color
  disparity: disparity
  matcher: disparity
