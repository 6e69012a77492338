#import "text.typ": fonts, plain
#let size = int(sys.inputs.size) * 1pt
#set page(width: auto, height: auto, margin: size * 0.4, fill: rgb(0, 0, 0, 190))
#set text(font: fonts, size: size, fill: white)
#context block(
  width: calc.min(measure(text(sys.inputs.text)).width + 1pt, int(sys.inputs.widest) * 1pt),
  plain(sys.inputs.text),
)
