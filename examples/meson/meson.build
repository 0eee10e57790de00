# CC='polynest cc' meson setup build
# meson compile -C build && build/product
project('product', 'c', default_options: ['buildtype=release'])

executable('product', '../product.c', c_args: '-march=native')
