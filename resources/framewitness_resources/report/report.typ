// The PDF report. `present/export/report.py` supplies the data, which is only ever shown as text.
#import "text.typ": fonts, plain
#let data = json(bytes(sys.inputs.data))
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
#let remark(body) = text(size: 8pt, fill: grey, body)
#let drawing(item, ..size) = image(bytes(item.svg), format: "svg", ..size)
#let plot(chart) = block(breakable: false, width: 100%, {
  text(size: 8pt, weight: "bold", chart.title)
  h(1fr)
  for (name, colour) in chart.legend {
    h(6pt)
    box(box(width: 8pt, height: 2pt, baseline: -2pt, fill: rgb(colour)) + h(2pt) + text(size: 7pt, name))
  }
  v(-8pt)
  drawing(chart, width: 100%)
})
#let verdict-box(verdict) = block(
  width: 100%,
  inset: 10pt,
  stroke: (left: 4pt + rgb(verdict.colour)),
  fill: rgb(verdict.colour).lighten(92%),
  breakable: false,
)[
  #remark(upper(verdict.heading)) \
  #v(-2pt)
  #text(size: 16pt, weight: "bold", verdict.title) #h(1fr) #text(fill: grey, verdict.figure)
  #v(-6pt)
  #verdict.explanation
  #list(..verdict.answers)
]
#let question-section(question) = [
  = #question.title
  #question.asks #strong(question.answer)
  #if question.subjects.len() > 0 {
    table(
      columns: (auto, 22mm, 40mm, 1fr),
      align: horizon,
      ..for subject in question.subjects {
        let portrait = if subject.portrait != none { drawing(subject.portrait, width: 10mm) }
        (portrait, strong(subject.label), subject.seen, plain(subject.verdict))
      },
    )
    question.more_subjects
  }
  #for timeline in question.timelines { plot(timeline) }
  #if question.timelines.len() > 0 {
    remark[
      Above zero, a moment points to manipulation. Orange marks flagged stretches, grey marks cuts and damage, and a
      gap means that there was nothing fit to judge. Single moments are noisy; the verdict rests on all of them.
    ]
  }
  #if question.segments.len() > 0 [
    == Flagged stretches, most suspect first
    Their ratios are not corrected for how much was looked at; the verdict is.
    #listing((1fr, 2fr, 1.5fr, 1fr), (question.kind, "Time", "Frames", "Own log10 LR"), question.segments)
    #question.more_segments
  ]
  == #question.evidence_title
  #for modality in question.modalities {
    block(breakable: false)[
      === #modality.title #h(1fr) #text(weight: "regular", size: 9pt, modality.standing)
      #modality.text
      #if modality.plots.len() > 0 {
        grid(columns: (1fr,) * calc.min(2, modality.plots.len()), gutter: 3mm, ..modality.plots.map(plot))
      }
    ]
  }
]

#text(size: 19pt, weight: "bold")[Examination for face manipulation]
#v(-8pt)
#facts(data.case)
#for verdict in data.verdicts { verdict-box(verdict) }

#if data.findings.len() > 0 [
  == Findings
  #listing((26mm, 38mm, 1fr), ("Kind", "Time", "What was seen"), data.findings)
  #remark(data.about_findings)
]
#if data.credentials != "" [
  == Content Credentials
  #strong(data.credentials)
]

== Limits of this verdict
#list(..data.limits)

#if data.conclusion != "" [
  == The examiner's conclusion
  #plain(data.conclusion)
]

#pagebreak()
#for question in data.questions { question-section(question) }

#if data.has_pictures [
  = Key frames
  #if data.frames.len() == 0 [The video was not at hand, and the case holds no key frames.]
]
#for frame in data.frames {
  block(breakable: false, below: 10pt, {
    let row = frame.pictures.map(picture => drawing(picture, height: calc.min(44mm, 74mm / picture.aspect)))
    stack(dir: ltr, spacing: 3mm, ..row)
    v(-6pt)
    text(size: 8pt, frame.caption)
  })
}
#if data.frames.any(frame => frame.pictures.len() > 1) {
  remark[
    Beside each frame: the face as it is, and with the detectors' Grad-CAM heat. A face that they find no fault with
    has no colour; red to yellow means more suspect. Heat shows where the detectors found their reasons, not the
    outline of an edit.
  ]
}
#if data.notes.len() > 0 [
  = The examiner's notes
  #listing((42mm, 14mm, 1fr), ("Where", "Kind", "Note"), data.notes)
]

= Measured error rates
#list(..data.error_rates)

= Method
#for paragraph in data.method { par(paragraph) }

= The file
#facts(data.file)

= Release, rules, models and calibration
#facts(data.versions)

= Audit log
Each entry is chained to the one before by SHA-256. The table gives the start of each hash; the case file holds them whole.
#set text(size: 8pt)
#listing((8mm, 32mm, 1fr, 23mm), ("No.", "Time (UTC)", "Entry", "Hash"), data.log)
