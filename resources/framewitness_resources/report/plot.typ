// A line chart. Curves are lists of unbroken runs of (x, y) points; bands shade a range of x.
#let plot(spec, height: 32mm) = block(breakable: false, width: 100%, {
  text(size: 8pt, weight: "bold", spec.title)
  h(1fr)
  for line in spec.curves.filter(line => line.name != "") {
    h(8pt)
    box(width: 10pt, height: 2pt, baseline: -2pt, fill: rgb(line.colour))
    h(3pt)
    text(size: 7pt, line.name)
  }
  v(-4pt)
  pad(left: 9mm, right: 3mm, bottom: 7mm, layout(room => {
    let at-x(x) = (x - spec.x.at(0)) / (spec.x.at(1) - spec.x.at(0)) * room.width
    let at-y(y) = (spec.y.at(1) - y) / (spec.y.at(1) - spec.y.at(0)) * height
    set text(size: 7pt, fill: luma(80))
    box(width: room.width, height: height, stroke: 0.4pt + luma(150), {
      for band in spec.bands {
        let width = calc.max(at-x(band.end) - at-x(band.start), 0.6pt)
        place(dx: at-x(band.start), rect(width: width, height: height, fill: rgb(band.colour)))
      }
      for (y, name) in spec.y_ticks {
        place(dy: at-y(y), line(length: room.width, stroke: 0.3pt + luma(215)))
        place(dx: -11mm, dy: at-y(y) - 2.5pt, box(width: 10mm, align(right, name)))
      }
      for (x, name) in spec.x_ticks {
        place(dx: at-x(x) - 8mm, dy: height + 3pt, box(width: 16mm, align(center, name)))
      }
      place(dy: height + 12pt, box(width: room.width, align(center, spec.x_label)))
      for each in spec.curves {
        let stroke = (paint: rgb(each.colour), thickness: 0.9pt, cap: "round", join: "round", dash: each.dash)
        for run in each.runs {
          let points = run.map(((x, y)) => (at-x(x), at-y(y)))
          place(curve(stroke: stroke, curve.move(points.first()), ..points.map(curve.line)))
        }
      }
    })
  }))
})
