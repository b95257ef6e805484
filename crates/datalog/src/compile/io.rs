//! `.input`, `.output` and `.printsize`.

use super::builder::Builder;
use crate::diagnostic::{Code, Diagnostic};
use crate::program::{IoDirective, Medium};
use crate::syntax::ast::{Io, IoKind, Name};

const OPTIONS: [&str; 6] = ["IO", "filename", "delimiter", "headers", "rfc4180", "compress"];

impl Builder<'_> {
    pub fn io(&mut self, io: &Io) {
        let Some(relation) = self.relation(&io.relation) else { return };
        let directive = match directive(io) {
            Ok(directive) => directive,
            Err(error) => return self.report(*error),
        };
        let relation = &mut self.program.relations[relation];
        match io.kind {
            IoKind::Input => relation.inputs.push(directive),
            IoKind::Output => relation.outputs.push(directive),
            IoKind::PrintSize => relation.print_size = true,
        }
    }
}

fn directive(io: &Io) -> Result<IoDirective, Box<Diagnostic>> {
    let (mut medium, mut filename, mut delimiter) = (None, None, None);
    let (mut headers, mut quoted, mut compressed) = (false, false, None);
    for (key, value) in &io.options {
        match key.text.as_str() {
            "IO" => medium = Some(named_medium(value)?),
            "filename" => filename = Some(value.text.clone()),
            "delimiter" if value.text.is_empty() || value.text.contains(['\n', '\r']) => {
                let message = "a delimiter can be neither empty nor a line break";
                return Err(Diagnostic::new(Code::BadDirective, value.span, message).into());
            }
            "delimiter" => delimiter = Some(value.text.replace("\\t", "\t")),
            "headers" => headers = truth(value)?,
            "rfc4180" => quoted = truth(value)?,
            "compress" => compressed = Some(truth(value)?),
            other => {
                let message = format!("the option `{other}` is not supported");
                let error = Diagnostic::new(Code::BadDirective, key.span, message)
                    .hint(format!("the options are {}", OPTIONS.join(", ")));
                return Err(error.suggest(other, OPTIONS).into());
            }
        }
    }
    let parquet = filename.as_ref().is_some_and(|name| name.ends_with(".parquet"));
    let gzip = filename.as_ref().is_some_and(|name| name.ends_with(".gz"));
    Ok(IoDirective {
        medium: medium.unwrap_or(if parquet { Medium::Parquet } else { Medium::Text }),
        filename,
        delimiter: delimiter.unwrap_or_else(|| if quoted { "," } else { "\t" }.to_owned()),
        headers,
        quoted,
        compressed: compressed.unwrap_or(gzip),
        span: io.relation.span,
    })
}

fn named_medium(value: &Name) -> Result<Medium, Box<Diagnostic>> {
    match value.text.as_str() {
        "file" => Ok(Medium::Text),
        "parquet" => Ok(Medium::Parquet),
        "stdin" | "stdout" => Ok(Medium::Console),
        other => {
            let message = format!("`IO={other}` is not supported");
            let error = Diagnostic::new(Code::Unsupported, value.span, message);
            Err(error.hint("use file, parquet, stdin or stdout").into())
        }
    }
}

fn truth(value: &Name) -> Result<bool, Box<Diagnostic>> {
    let message = format!("expected `true` or `false`, found `{}`", value.text);
    value.text.parse().map_err(|_| Diagnostic::new(Code::BadDirective, value.span, message).into())
}
