"""Small Word and PowerPoint files."""

import io

import docx
import pptx


def saved(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def word_file(*blocks):
    """Each block is a paragraph, a heading marked as in Markdown, or a table's rows."""
    document = docx.Document()
    for block in blocks:
        if isinstance(block, list):
            table = document.add_table(0, len(block[0]))
            for row in block:
                for cell, text in zip(table.add_row().cells, row, strict=True):
                    cell.text = text
        elif block.startswith("#"):
            document.add_heading(block.lstrip("# "), block.count("#"))
        else:
            document.add_paragraph(block)
    return saved(document)


def slides(*pages):
    """Each page is a title and a body."""
    deck = pptx.Presentation()
    for title, body in pages:
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, body
    return deck
