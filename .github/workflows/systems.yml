# Tests on each system itself, and the downloads of a tag.
name: systems

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, ubuntu-24.04-arm, macos-15]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v4
      - run: make run
      - run: make test

  test-windows:
    runs-on: windows-2022
    defaults:
      run:
        shell: msys2 {0}
    steps:
      - run: git config --global core.autocrlf false
        shell: bash
      - uses: actions/checkout@v4
      - run: New-Item -ItemType Directory -Force /tmp # the C tests write there
        shell: pwsh
      - uses: msys2/setup-msys2@v2
        with:
          msystem: CLANG64
          pacboy: clang:p cmocka:p ffnvcodec-headers:p jansson:p meson:p pkgconf:p python-pip:p zlib:p
      # Our DLLs take no library from the PATH, so the packages below test FFmpeg.
      - run: meson setup build -Dffmpeg=disabled -Dcuda=disabled
      - run: cp /clang64/bin/zlib1.dll build/tests/unit/zlib-vmafx.dll
      - run: meson test -C build --print-errorlogs --no-suite full

  build-packages:
    strategy:
      matrix:
        target: [windows, portable]
    runs-on: ubuntu-24.04
    container: debian:12
    defaults:
      run:
        shell: bash
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates git make
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - uses: actions/cache@v4
        with:
          path: ~/.cache/vmafx
          key: ${{ matrix.target }}-${{ hashFiles('packaging/libraries', 'packaging/ffmpeg-parts') }}-${{ github.ref_name }}
      - name: Get nvcc
        run: |
          micromamba create -q -y --override-channels -c conda-forge -p /opt/cuda 'cuda-nvcc-impl=12.9.*'
          echo "PATH=$PATH:/opt/cuda/bin" >>"$GITHUB_ENV"
      - run: make ${{ matrix.target }} OPTIONS=-Dcuda=enabled
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/

  try-packages:
    needs: build-packages
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: windows-2022, target: windows, ending: zip }
          - { system: ubuntu-22.04, target: portable, ending: tar.gz }
    runs-on: ${{ matrix.system }}
    defaults:
      run:
        shell: bash
    env:
      PYTHONUTF8: 1
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/download-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist
      - name: Get an ffmpeg program, to make the clips
        run: if [ "$RUNNER_OS" = Windows ]; then choco install -y ffmpeg; else sudo apt-get update && sudo apt-get install -y ffmpeg; fi
      - run: python -m pip install pytest dist/*.whl
      - run: python -c 'import shutil, sys; shutil.unpack_archive(sys.argv[1], "unpacked")' dist/*.${{ matrix.ending }}
      - name: The archive's program and the wheel's give the recorded scores and read every kind of input
        run: |
          for program in "$(python -c 'import pathlib; print(next(pathlib.Path.cwd().glob("unpacked/*/bin")).as_posix())')/vmaf" vmaf; do
            VMAFX_PROGRAM=$program python -m pytest -q tests/golden tests/cli/test_{downloads,windows}.py
          done

  release:
    if: startsWith(github.ref, 'refs/tags/')
    needs: [test, test-windows, try-packages]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}
