#let fonts = ("Noto Sans", "Noto Sans Arabic", "Droid Sans Fallback")

// Users' text. Each line runs in the direction of its first letter, and a word too long for the line may break.
#let plain(words, longest: 70) = for line in words.split(regex("\r?\n")) {
  let letter = line.find(regex("\p{L}"))
  let leftwards = letter != none and letter.contains(regex("[\p{Arabic}\p{Hebrew}\p{Syriac}\p{Thaana}]"))
  block(width: if leftwards { 100% } else { auto }, spacing: 0.65em, {
    set text(dir: if leftwards { rtl } else { ltr })
    show regex("[!-~]{" + str(longest) + ",}"): word => word.text.clusters().map(box).join()
    par(line)
  })
}
