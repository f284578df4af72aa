// All text arrives as JSON strings, which Typst never reads as markup.
#let doc = json(bytes(sys.inputs.document))
#let tones = (good: rgb("0b6b4b"), caution: rgb("855200"), bad: rgb("a8320a"), neutral: rgb("495561"))
#let soft(body) = text(8pt, fill: rgb("55606c"), body)
// Lets a word longer than a SHA-256 break inside a table cell.
#show regex("\S{65,}"): it => it.text.clusters().chunks(8).map(part => part.join()).intersperse(sym.zws).join()

#set document(title: doc.title, date: none)
#set text(font: "DejaVu Sans", 8.8pt, fill: rgb("1c2530"), hyphenate: false)
#set page("us-letter", margin: (x: 2cm, top: 1.8cm, bottom: 2cm), footer: context soft[
  #doc.footer #h(1fr) Page #counter(page).display("1 of 1", both: true)
])
#show heading: set block(above: 1.5em, below: 0.8em)
#show heading.where(level: 1): set text(12pt, fill: rgb("1864ab"))
#show heading.where(level: 2): set text(9.5pt)

#let cell(value) = if type(value) == str { value } else { text(fill: tones.at(value.tone), weight: "bold", value.text) }

#let draw(item) = if type(item) == str {
  par(item)
} else if item.kind == "answer" {
  block(width: 100%, inset: 11pt, fill: rgb("f5f7f9"), stroke: (left: 3pt + tones.at(item.tone)), {
    par(text(14pt, weight: "bold", fill: tones.at(item.tone), item.title))
    par(text(10pt, item.text))
    for warning in item.warnings { par(text(fill: tones.caution, weight: "bold", warning)) }
    if item.figures.len() > 0 {
      grid(columns: (1fr,) * item.figures.len(), column-gutter: 8pt, ..item.figures.map(f => stack(
        spacing: 6pt, text(8pt, f.label), text(15pt, weight: "bold", f.value), soft(f.note),
      )))
    }
    list(..item.notes.map(soft))
  })
} else if item.kind == "listing" {
  // Always breakable: Typst overprints a block that may not break and does not fit the page.
  block(width: 100%, above: 1.5em, {
    block(sticky: item.rows.len() > 0, {
      heading(level: 2, item.title)
      if item.caption != "" { par(soft(item.caption)) }
    })
    set text(if item.header.len() > 8 { 6.3pt } else { 8pt })
    if item.rows.len() > 0 {
      table(
        columns: item.header.len(), inset: (left: 0pt, right: if item.header.len() > 8 { 5pt } else { 12pt }, y: 3.5pt),
        stroke: (x, y) => (bottom: 0.4pt + rgb("c8ced4")),
        table.header(..item.header.map(strong)), ..item.rows.flatten().map(cell),
      )
    }
  })
} else if item.kind == "panels" {
  block(breakable: false, above: 1.5em, {
    par(strong(item.title))
    image(bytes(item.svg), width: 100%, alt: item.title)
    soft(item.caption)
  })
} else {
  grid(columns: (1fr, 1fr), column-gutter: 14pt, row-gutter: 14pt, ..item.charts.map(chart => block(breakable: false, {
    par(strong(chart.title))
    image(bytes(chart.svg), width: 100%, alt: chart.title)
    soft(chart.caption)
  })))
}

#text(17pt, weight: "bold", doc.title)
#par(soft(doc.subtitle))
#for (index, section) in doc.sections.enumerate() {
  if index == 1 { pagebreak(weak: true) }
  if section.title != "" { heading(section.title) }
  for item in section.items { draw(item) }
}
