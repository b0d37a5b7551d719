//! Text in a bash command line: quoting it, and seeing what bash would make of it.

/// Whether bash gives the character no meaning.
pub fn is_plain(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_@%+=:,./-".contains(c)
}

/// The text as one word.
pub fn quote(text: &str) -> String {
    if text.chars().all(is_plain) {
        text.to_owned()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

/// How bash reads some text.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Reading {
    /// The words, without their quotes.
    pub words: Vec<String>,
    /// The first unquoted character that ends or redirects the command.
    pub operator: Option<char>,
    /// Whether a `$` or backtick is expanded.
    pub expands: bool,
    /// Whether an unquoted `{...,...}` may become several words.
    pub has_braces: bool,
    /// Why a script that continues on the same line would be broken.
    pub breaks: Option<&'static str>,
}

/// Reads text as part of a command line.
pub fn read(text: &str) -> Reading {
    let mut reading = Reading::default();
    let mut word: Option<String> = None;
    let (mut quote, mut open_brace, mut last_operator) = (None, false, None);
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        if !c.is_whitespace() {
            last_operator = None;
        }
        match (quote, c) {
            (Some(open), _) if c == open => quote = None,
            (Some('\''), _) => word.get_or_insert_default().push(c),
            (_, '\\') => match chars.next() {
                Some('\n') => {}
                Some(next) if quote.is_none() || "$`\"\\".contains(next) => {
                    word.get_or_insert_default().push(next)
                }
                Some(next) => word.get_or_insert_default().extend(['\\', next]),
                None => reading.breaks = Some("it ends with a backslash"),
            },
            (_, '$' | '`') => {
                reading.expands |= c == '`'
                    || chars
                        .peek()
                        .is_some_and(|next| next.is_alphanumeric() || "_{(@*#?!$-".contains(*next));
                let word = word.get_or_insert_default();
                word.push(c);
                if c == '$' && quote.is_none() && chars.peek() == Some(&'(') {
                    word.extend(chars.by_ref().take_while(|c| *c != ')'));
                }
            }
            (None, '\'' | '"') => {
                quote = Some(c);
                word.get_or_insert_default();
            }
            (None, '#') if word.is_none() => {
                if chars.any(|c| c == '\n') {
                    reading.operator.get_or_insert('\n');
                } else {
                    reading.breaks = Some("it ends with a `#` comment");
                }
            }
            (None, ' ' | '\t') => reading.words.extend(word.take()),
            (None, ';' | '&' | '|' | '<' | '>' | '(' | ')' | '\n') => {
                reading.words.extend(word.take());
                reading.operator.get_or_insert(c);
                last_operator = Some(c)
                    .filter(|c| !matches!(c, ')' | '\n'))
                    .or(last_operator);
            }
            _ => {
                open_brace |= quote.is_none() && c == '{';
                reading.has_braces |= open_brace && quote.is_none() && c == ',';
                word.get_or_insert_default().push(c);
            }
        }
    }
    reading.words.extend(word);
    if quote.is_some() {
        reading.breaks = Some("a quote is not closed");
    } else if last_operator.is_some() {
        reading.breaks.get_or_insert("it ends with an operator");
    }
    reading
}

/// The names of the variables that Kubernetes would fill in: `$(NAME)`, but not `$$(NAME)`.
pub fn kubernetes_references(text: &str) -> impl Iterator<Item = &str> {
    text.split("$$")
        .flat_map(|part| part.split("$(").skip(1))
        .filter_map(|rest| Some(rest.split_once(')')?.0))
}
