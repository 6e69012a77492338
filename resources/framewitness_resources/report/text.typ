// The shipped fonts, in the order in which each character is looked for. Droid comes last because it has a few
// letters of many scripts, without the rules that join them.
#let scripts = (
  "Arabic", "Hebrew", "Thaana", "Armenian", "Georgian", "Ethiopic", "Tifinagh", "Devanagari", "Bengali", "Gurmukhi",
  "Gujarati", "Oriya", "Tamil", "Telugu", "Kannada", "Malayalam", "Sinhala", "Thai", "Lao", "Khmer", "Myanmar",
)
#let fonts = (
  "Noto Sans",
  ..scripts.map(script => "Noto Sans " + script),
  (name: "Noto Sans CJK KR", covers: regex("\p{Hangul}")),
  "Droid Sans Fallback",
)

// Users' text. Each line runs in the direction of its first letter, and a word of `longest` characters or more may
// break anywhere. Composing the characters first lets Korean from a macOS file name find its syllables in the font.
#let plain(words, longest: 70) = for line in words.normalize().split(regex("\r?\n")) {
  let letter = line.find(regex("\p{L}"))
  let leftwards = letter != none and letter.contains(regex("[\p{Arabic}\p{Hebrew}\p{Syriac}\p{Thaana}]"))
  block(width: if leftwards { 100% } else { auto }, spacing: 0.65em, {
    set text(dir: if leftwards { rtl } else { ltr })
    show regex("[!-~]{" + str(longest) + ",}"): word => word.text.clusters().map(box).join()
    par(line)
  })
}
