<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.kernel_lab.KernelLab</id>
  <name>Kernel Lab</name>
  <summary>Compare OpenCL kernels across devices and compiler flags</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-only</project_license>
  <description>
    <p>
      Edit an OpenCL kernel, run it on every installed device with several sets of compiler flags, and see
      the timings, the correctness, the build logs and the generated code side by side. Then export a report.
    </p>
    <p>It has a CPU driver of its own, so it works on a machine with no OpenCL driver installed.</p>
  </description>
  <launchable type="desktop-id">kernel-lab.desktop</launchable>
  <provides>
    <binary>kernel-lab</binary>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
