# A 3 x 3 edge filter: unaligned loads, and rows that leave a remainder.
sources: [sobel.c]
function: sobel
params: {width: 158, height: 16}
buffers:
  out: {type: u8, count: width*height, fill: zero}
  in: {type: u8, count: (width+2)*(height+2), fill: random}
args: [out, in, width, height]
work: width*height
