# In a folder of its own, for LD_LIBRARY_PATH.
foreach name : nv_headers.found() ? ['cuda', 'nvcuvid'] : []
  shared_library(name, 'card.c', soversion: 1, dependencies: nv_headers)
endforeach
subdir('computing')
