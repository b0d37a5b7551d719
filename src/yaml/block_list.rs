//! Where the entries of a block list begin and end. The parser has no event for a dash or a
//! comment, so they are found in the text.

/// The offset of the line with an entry's dash, or of the comments directly above that.
pub fn start_of_entry(text: &str, node_start: usize) -> usize {
    let mut line = Line::around(text, node_start);
    while !line.starts_with_dash()
        && let Some(above) = line.above()
    {
        line = above;
    }

    let dash_column = line.indent();
    while let Some(above) = line.above() {
        // A deeper `#` may be the last line of a block scalar, and one with a quote or bracket
        // that of a string or flow collection.
        let is_comment = above.indent() <= dash_column
            && above.after_indent().starts_with('#')
            && !text[above.start..line.start].contains(['"', '\'', ']', '}']);
        if !is_comment {
            break;
        }
        line = above;
    }

    line.start
}

/// The offset at which a list ends. The parser reports its end at the token after it.
pub fn end(text: &str, next_token: usize) -> usize {
    if next_token == text.len() {
        next_token
    } else {
        Line::around(text, next_token).start
    }
}

/// Whether a list's first dash does not start its line, as in `? items` followed by `: - a`.
pub fn shares_line_with_colon(text: &str, list_start: usize) -> bool {
    let line = Line::around(text, list_start);
    text[line.start..list_start].trim() == ":"
}

#[derive(Clone, Copy)]
struct Line<'a> {
    text: &'a str,
    start: usize,
}

impl<'a> Line<'a> {
    fn around(text: &'a str, offset: usize) -> Line<'a> {
        let start = match text[..offset].rfind(['\n', '\r']) {
            Some(line_break) => line_break + 1,
            None => 0,
        };
        Line { text, start }
    }

    /// The line above, unless that is the text's first, which belongs to what precedes the entry.
    fn above(self) -> Option<Line<'a>> {
        let before = &self.text[..self.start];
        let before = before.strip_suffix('\n').unwrap_or(before);
        let before = before.strip_suffix('\r').unwrap_or(before);

        let above = Line::around(self.text, before.len());
        if above.start == 0 { None } else { Some(above) }
    }

    /// The text from the line's first character that is no space. It runs on past the line's end.
    fn after_indent(self) -> &'a str {
        self.text[self.start..].trim_start_matches(' ')
    }

    fn indent(self) -> usize {
        self.text.len() - self.start - self.after_indent().len()
    }

    fn starts_with_dash(self) -> bool {
        match self.after_indent().as_bytes() {
            [b'-'] => true,
            [b'-', next, ..] => next.is_ascii_whitespace(),
            _ => false,
        }
    }
}
