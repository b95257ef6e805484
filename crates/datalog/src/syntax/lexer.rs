//! Text to tokens. Never fails: what it cannot read becomes a token that the parser reports.

pub(super) const DIRECTIVES: [&str; 18] = [
    "decl",
    "type",
    "input",
    "output",
    "printsize",
    "include",
    "compute",
    "plan",
    "pragma",
    "once",
    "number_type",
    "symbol_type",
    "comp",
    "init",
    "override",
    "functor",
    "limitsize",
    "lattice",
];

/// `==`, `<>` and the like are not in the language, but are best reported whole.
const PAIRS: [&str; 9] = [":-", "<:", "<=", ">=", "!=", "==", "<>", "&&", "||"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    /// Starts with a digit.
    Numeral,
    /// With its quotes.
    Text,
    /// With its `.` or `#`.
    Directive,
    /// Punctuation, or any other character.
    Mark,
    UnclosedText,
    UnclosedComment,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
    /// Whether it is the first on its line.
    pub leads: bool,
}

/// Ends with a token of kind [`Kind::End`].
pub(super) fn tokens(text: &str) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token<'_>> = Vec::new();
    let (mut start, mut leads) = (0, true);
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let (kind, length) = if first.is_whitespace() || first == '\u{feff}' {
            leads |= first == '\n';
            (None, first.len_utf8())
        } else if rest.starts_with("//") {
            (None, rest.find('\n').unwrap_or(rest.len()))
        } else if let Some(inside) = rest.strip_prefix("/*") {
            inside.find("*/").map_or((Some(Kind::UnclosedComment), rest.len()), |at| (None, at + 4))
        } else {
            let (kind, length) = token(rest, first, leads);
            (Some(kind), length)
        };
        if let Some(kind) = kind {
            tokens.push(Token { kind, text: &rest[..length], start, leads });
            leads = false;
        }
        start += length;
    }
    let start = tokens.last().map_or(0, |last| last.start + last.text.len());
    tokens.push(Token { kind: Kind::End, text: "", start, leads: true });
    tokens
}

fn token(rest: &str, first: char, leads: bool) -> (Kind, usize) {
    match first {
        '"' => text_token(rest),
        '0'..='9' => (Kind::Numeral, numeral_length(rest)),
        '.' if is_directive(rest) || leads && starts_word(&rest[1..]) => {
            (Kind::Directive, 1 + word_length(&rest[1..]))
        }
        '#' if leads && starts_word(&rest[1..]) => (Kind::Directive, 1 + word_length(&rest[1..])),
        _ if starts_word(rest) => {
            let mut length = word_length(rest);
            while rest[length..].strip_prefix('.').is_some_and(starts_word)
                && !is_directive(&rest[length..])
            {
                length += 1 + word_length(&rest[length + 1..]);
            }
            (Kind::Word, length)
        }
        _ if PAIRS.iter().any(|pair| rest.starts_with(pair)) => (Kind::Mark, 2),
        _ => (Kind::Mark, first.len_utf8()),
    }
}

/// Whether `rest`, which starts with a dot, is a known directive rather than a full stop and a head.
fn is_directive(rest: &str) -> bool {
    let (word, after) = rest[1..].split_at(word_length(&rest[1..]));
    DIRECTIVES.contains(&word) && (word == "plan" || !after.starts_with('('))
}

fn starts_word(rest: &str) -> bool {
    rest.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '?')
}

fn word_length(rest: &str) -> usize {
    rest.find(|c: char| !(c.is_alphanumeric() || c == '_' || c == '?')).unwrap_or(rest.len())
}

pub(super) fn text_token(rest: &str) -> (Kind, usize) {
    let mut escaped = false;
    for (at, byte) in rest.bytes().enumerate().skip(1) {
        match byte {
            b'\n' => return (Kind::UnclosedText, at),
            b'"' if !escaped => return (Kind::Text, at + 1),
            _ => escaped = byte == b'\\' && !escaped,
        }
    }
    (Kind::UnclosedText, rest.len())
}

/// Whether `text` starts like `2024-03-01`.
pub(crate) fn starts_with_date(text: &str) -> bool {
    let fits =
        |(byte, shape): (u8, u8)| if shape == b'-' { byte == b'-' } else { byte.is_ascii_digit() };
    text.len() >= 10 && text.bytes().zip(*b"yyyy-mm-dd").all(fits)
}

/// Takes letters too, for `0xff`, `1e9`, `7u` and `1h30m`, and a whole date, to refuse it.
fn numeral_length(rest: &str) -> usize {
    if starts_with_date(rest) {
        return 10;
    }
    let bytes = rest.as_bytes();
    let continues = |at: usize| {
        let before_digit = bytes.get(at + 1).is_some_and(u8::is_ascii_digit);
        match bytes[at] {
            b'.' => before_digit,
            b'+' | b'-' => {
                before_digit && matches!(bytes[at - 1], b'e' | b'E') && !rest.starts_with("0x")
            }
            byte => byte.is_ascii_alphanumeric() || byte == b'_',
        }
    };
    (1..bytes.len()).find(|&at| !continues(at)).unwrap_or(bytes.len())
}
