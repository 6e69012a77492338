#import "text.typ": fonts, plain
#import "plot.typ": plot
#let data = json("data.json")
#let grey = luma(90)

#set document(title: "Framewitness report")
#set text(font: fonts, size: 9.5pt)
#set page(paper: "a4", margin: (x: 20mm, y: 20mm), footer: context text(size: 7.5pt, fill: grey)[
  Framewitness report on the file whose SHA-256 begins #data.sha256.slice(0, 16)
  #h(1fr) Page #counter(page).display("1 of 1", both: true)
])
#show heading.where(level: 1): set text(size: 13pt)
#show heading.where(level: 2): set text(size: 10.5pt)
#show heading: set block(above: 1.4em, below: 0.7em)
#set table(stroke: (_, y) => (bottom: 0.3pt + luma(200)), inset: (x: 4pt, y: 4.5pt))
#let facts(rows) = table(columns: (38mm, 1fr), ..rows.map(((name, value)) => (text(fill: grey, plain(name, longest: 19)), plain(value))).flatten())
#let listing(columns, head, rows) = table(
  columns: columns,
  table.header(..head.map(strong)),
  ..rows.flatten().map(plain),
)
#let finding(verdict) = block(
  width: 100%, inset: 10pt, stroke: (left: 4pt + rgb(verdict.colour)), fill: rgb(verdict.colour).lighten(92%), breakable: false,
)[
  #text(size: 8pt, fill: grey, upper(verdict.heading)) \
  #v(-2pt)
  #text(size: 16pt, weight: "bold", verdict.title) #h(1fr) #text(fill: grey, verdict.figure)
  #v(-6pt)
  #verdict.explanation
]

#text(size: 19pt, weight: "bold")[Examination for face manipulation]
#v(-8pt)
#facts(data.case)
#for verdict in data.verdicts { finding(verdict) }

== Limits of this finding
#list(..data.limits)

#if data.provenance.prominent [
  == Content Credentials
  #strong(data.provenance.summary)
]
#if data.conclusion != "" [
  == The examiner's conclusion
  #plain(data.conclusion)
]

#pagebreak()
#if data.people.len() > 0 [
  = People and timeline
  #table(
    columns: (13mm, 22mm, 40mm, 1fr),
    align: horizon,
    ..data.people.map(person => (image(person.portrait, width: 10mm), strong(person.label), person.seen, plain(person.verdict))).flatten(),
  )
  #if data.more_people != "" { data.more_people }
  #for timeline in data.timelines { plot(timeline) }
  #if data.timelines.len() > 0 {
    text(size: 8pt, fill: grey)[
      Above zero, a frame points to manipulation. Orange marks flagged stretches, grey marks cuts and damage, and a
      gap means that the face was absent or not fit to judge. Single frames are noisy; the finding rests on all of them.
    ]
  }
  #if data.segments.len() > 0 [
    == Flagged stretches, most suspect first
    Their ratios are not corrected for the number of stretches and people looked at; the finding is.
    #listing((1fr, 2fr, 1.5fr, 1fr), ("Person", "Time", "Frames", "Peak log10 LR"), data.segments)
  ]
]

= Key frames
#if data.frames.len() == 0 [The video was not at hand, and the case holds no key frames.]
#for frame in data.frames {
  block(breakable: false, below: 10pt, {
    stack(dir: ltr, spacing: 3mm, ..frame.pictures.map(((name, aspect)) => image(name, height: calc.min(44mm, 74mm / aspect))))
    v(-6pt)
    text(size: 8pt, frame.caption)
  })
}
#if data.frames.any(frame => frame.pictures.len() > 1) {
  text(size: 8pt, fill: grey)[
    Beside each frame: the face as it is, and with the detectors' Grad-CAM heat. A face that they
    find no fault with has no colour; red to yellow means more suspect. Heat shows where the detectors found their reasons, not the outline of an edit.
  ]
}
#if data.notes.len() > 0 [
  = The examiner's notes
  #listing((42mm, 14mm, 1fr), ("Where", "Kind", "Note"), data.notes)
]

= Evidence#data.evidence_of
#for modality in data.modalities [
  #block(breakable: false)[
    == #modality.title #h(1fr) #text(weight: "regular", size: 9pt, modality.status)
    #modality.text
    #if modality.plots.len() > 0 {
      grid(columns: modality.plots.map(_ => 1fr), gutter: 4mm, ..modality.plots.map(plot.with(height: 24mm)))
    }
  ]
]

= Measured error rates
#list(..data.error_rates)

= Method
#for paragraph in data.method { par(paragraph) }

= The file
#facts(data.file)

= Program, models and calibration
#facts(data.versions)

= Audit log
Each entry is chained to the one before by SHA-256. The table gives the start of each hash; the case file holds them whole.
#set text(size: 8pt)
#listing((8mm, 32mm, 1fr, 23mm), ("No.", "Time (UTC)", "Entry", "Hash"), data.log)
