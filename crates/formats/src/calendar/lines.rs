//! Content lines, and the components that they nest into.

use crate::{Problem, limits, quoted};

pub struct Property {
    pub line: u64,
    /// In upper case, as are the names of parameters.
    pub name: String,
    parameters: Vec<(String, String)>,
    pub value: String,
}

#[derive(Default)]
pub struct Component {
    pub line: u64,
    pub name: String,
    pub properties: Vec<Property>,
    pub children: Vec<Component>,
}

impl Property {
    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.parameters.iter().find(|pair| pair.0 == name).map(|pair| &*pair.1)
    }

    /// The value without its escapes.
    pub fn text(&self) -> String {
        let mut letters = self.value.trim().chars();
        let unescaped = std::iter::from_fn(|| match letters.next()? {
            '\\' => letters.next().map(|next| if matches!(next, 'n' | 'N') { ' ' } else { next }),
            letter => Some(letter),
        });
        unescaped.collect()
    }

    fn parse(line: u64, text: &str) -> Option<Self> {
        let mut is_quoted = false;
        let (mut parts, mut start) = (Vec::new(), 0);
        for (index, letter) in text.char_indices() {
            is_quoted ^= letter == '"';
            if is_quoted || !matches!(letter, ';' | ':') {
                continue;
            }
            parts.push(&text[start..index]);
            start = index + 1;
            if letter == ':' {
                let parameter = |part: &&str| {
                    let (name, value) = part.split_once('=')?;
                    Some((name.trim().to_uppercase(), value.trim().trim_matches('"').to_owned()))
                };
                let parameters = parts[1..].iter().filter_map(parameter).collect();
                let (name, value) = (parts[0].trim().to_uppercase(), text[start..].to_owned());
                return Some(Self { line, name, parameters, value });
            }
        }
        None
    }
}

impl Component {
    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Property> {
        self.properties.iter().filter(move |it| it.name == name && !it.value.trim().is_empty())
    }

    pub fn get<'a>(&'a self, name: &'a str) -> Option<&'a Property> {
        self.all(name).next()
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.get(name).map(Property::text)
    }

    pub fn says(&self, name: &str, value: &str) -> bool {
        self.get(name).is_some_and(|it| it.value.trim().eq_ignore_ascii_case(value))
    }
}

/// Lines are folded by bytes, even inside a UTF-8 character. This moves such a fold to the end of
/// its character, so that the text can be decoded and its lines keep their numbers.
pub fn unfold_characters(bytes: &mut [u8]) {
    for index in 1..bytes.len() {
        let fold = match bytes[index..] {
            [b'\r', b'\n', b' ' | b'\t', 0x80..0xc0, ..] => 3,
            [b'\n', b' ' | b'\t', 0x80..0xc0, ..] => 2,
            _ => continue,
        };
        if bytes[index - 1] >= 0x80 {
            bytes[index..=index + fold].rotate_right(1);
        }
    }
}

fn unfolded(text: &str) -> Vec<(u64, String)> {
    let ending = if text.contains('\n') { '\n' } else { '\r' };
    let mut lines: Vec<(u64, String)> = Vec::new();
    for (line, number) in text.split(ending).zip(1..) {
        let line = line.trim_end_matches('\r').trim_start_matches('\u{feff}');
        match (line.strip_prefix([' ', '\t']), lines.last_mut()) {
            (Some(rest), Some(last)) => last.1.push_str(rest),
            _ if line.trim().is_empty() => {}
            _ => lines.push((number, line.to_owned())),
        }
    }
    lines
}

/// The outermost components. A file that is cut short is refused: its missing events would be
/// taken as cancelled.
pub fn parse(
    file: &str,
    text: &str,
    warnings: &mut Vec<Problem>,
) -> Result<Vec<Component>, Problem> {
    let mut open: Vec<Component> = Vec::new();
    let mut complete = Vec::new();
    for (line, text) in unfolded(text) {
        let problem = |message: String| Problem::new(file, message).on_line(line);
        let Some(property) = Property::parse(line, &text) else {
            warnings.push(problem(format!("ignored {}, which is not NAME:value", quoted(&text))));
            continue;
        };
        let name = || property.value.trim().to_uppercase();
        match &*property.name {
            "BEGIN" if open.len() == limits::NESTING => {
                return Err(problem(format!("components nest more than {} deep", limits::NESTING)));
            }
            "BEGIN" => open.push(Component { line, name: name(), ..Component::default() }),
            "END" => match open.pop() {
                Some(done) if done.name == name() => {
                    open.last_mut().map_or(&mut complete, |parent| &mut parent.children).push(done);
                }
                Some(other) => {
                    let (name, line) = (quoted(&other.name), other.line);
                    return Err(problem(format!("expected the END of {name} from line {line}")));
                }
                None => return Err(problem(format!("{} has no BEGIN", quoted(&text)))),
            },
            _ => {
                if let Some(component) = open.last_mut() {
                    component.properties.push(property);
                }
            }
        }
    }
    match open.last() {
        Some(last) => {
            let message = format!("{} has no END; is the file cut short?", quoted(&last.name));
            Err(Problem::new(file, message).on_line(last.line))
        }
        None => Ok(complete),
    }
}
