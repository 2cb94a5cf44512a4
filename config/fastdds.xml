<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS's shared-memory segment is 512 kB by default, less than one frame, so large best-effort frames are lost.
     This one, of 96 MiB, holds every output of a 2208x1242 frame, whose cloud takes 55 MB.
     A segment belongs to the sender: give this file to the camera's driver as well as to the node.

     Add no network transport here. ROS puts its own after these, and only those obey ROS_LOCALHOST_ONLY. -->
<dds xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <profiles>
    <transport_descriptors>
      <transport_descriptor>
        <transport_id>large_shared_memory</transport_id>
        <type>SHM</type>
        <segment_size>100663296</segment_size>
        <port_queue_capacity>2048</port_queue_capacity>
      </transport_descriptor>
    </transport_descriptors>
    <participant profile_name="sense_ros" is_default_profile="true">
      <rtps>
        <userTransports>
          <transport_id>large_shared_memory</transport_id>
        </userTransports>
      </rtps>
    </participant>
  </profiles>
</dds>
