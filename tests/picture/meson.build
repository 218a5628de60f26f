picture_harness = declare_dependency(
  link_with: static_library('picture_harness', 'canvas.c', 'device.c',
    include_directories: [core_include, '../gpu']),
  include_directories: [core_include, '.'],
  dependencies: [core_dependency, emulator_dependency])

test('picture_forms', executable('forms', 'forms.c', dependencies: picture_harness),
  suite: 'kernels', timeout: 300)
test('picture_steps', executable('steps', 'steps.c', dependencies: [picture_harness, cmocka]),
  suite: 'unit', timeout: 120)

if have_ffmpeg
  test('libswscale', executable('libswscale', 'libswscale.c',
    dependencies: [picture_harness, cmocka, ffmpeg_libraries]), suite: 'unit', timeout: 120)
else
  test('libswscale', python, args: [skipped, 'built without FFmpeg'], suite: 'unit')
endif

zimg = dependency('zimg', required: false)
if zimg.found()
  zimg_peer = declare_dependency(sources: files('zimg_peer.c'), dependencies: [picture_harness, zimg])
  test('zimg', executable('zimg', 'zimg.c', dependencies: zimg_peer), suite: 'unit', timeout: 120)
else
  test('zimg', python, args: [skipped, 'built without zimg'], suite: 'unit')
endif
