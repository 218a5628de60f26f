# Two targets, cpu (the default) and gpu. The steps are the scripts in container/; see docs/container.md.

FROM docker.io/nvidia/cuda:13.0.1-devel-ubuntu24.04 AS gpu-build
COPY . /src
RUN /src/container/gpu-packages build && /src/container/build gpu

FROM docker.io/library/ubuntu:24.04 AS gpu
COPY --from=gpu-build /opt/vmafx /opt/vmafx
RUN /opt/vmafx/container/packages && /opt/vmafx/container/gpu-packages run
# The CUDA and NVDEC libraries must match the host's kernel module, so NVIDIA's container toolkit mounts them.
ENV NVIDIA_VISIBLE_DEVICES=all \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility,video \
    NVIDIA_REQUIRE_CUDA="cuda>=13.0" \
    OCL_ICD_VENDORS=/etc/OpenCL/vendors \
    LD_LIBRARY_PATH=/opt/vmafx/oneapi/lib:/opt/rocm/lib \
    PATH=/opt/vmafx/bin:$PATH
WORKDIR /data
ENTRYPOINT ["/opt/vmafx/container/entry"]

FROM docker.io/library/debian:12-slim AS cpu-build
COPY . /src
RUN /src/container/build cpu

FROM docker.io/library/debian:12-slim AS cpu
COPY --from=cpu-build /opt/vmafx /opt/vmafx
RUN /opt/vmafx/container/packages
ENV PATH=/opt/vmafx/bin:$PATH
WORKDIR /data
ENTRYPOINT ["/opt/vmafx/container/entry"]
