// A label for a still or a video frame. Sizes are in pixels.
#import "text.typ": fonts, plain
#let data = json(bytes(sys.inputs.data))
#let size = data.size * 1pt
#set page(width: auto, height: auto, margin: (x: size * 0.4, y: size * 0.25), fill: rgb(0, 0, 0, 190))
// The plate follows the ink, so that marks stacked above or below a letter are not cut off.
#set text(font: fonts, size: size, fill: white, top-edge: "bounds", bottom-edge: "bounds")
#set par(leading: 0.3em)
#context block(width: calc.min(measure(text(data.text.normalize())).width + 1pt, data.max_width * 1pt), plain(data.text))
