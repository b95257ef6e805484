//! iCalendar files, which have no rows and are read whole.

use crate::{Batch, Input, Kind, Options, Problem, calendar};

pub fn is_calendar(input: &Input, options: &Options) -> Result<bool, Problem> {
    const OPENING: &[u8] = b"BEGIN:VCALENDAR";
    // Keeping only printable ASCII sees through byte-order marks and UTF-16.
    let letters = input.bytes_at(0, 256)?.into_iter().filter(u8::is_ascii_graphic);
    let opens = Vec::from_iter(letters.take(OPENING.len())).eq_ignore_ascii_case(OPENING);
    Ok(options.dialect.kind.map_or(opens, |kind| kind == Kind::Calendar))
}

pub fn read(input: &Input, options: &Options) -> Result<Batch, Problem> {
    let mut bytes = input.document_bytes()?;
    // A line may be folded inside a character, which is not text until that is undone.
    calendar::unfold_characters(&mut bytes);
    let input = Input::from_bytes(input.name(), bytes);
    let text = input.text(options.dialect.encoding.as_deref())?;
    Ok(Batch { progress: 1.0, ..calendar::read(input.name(), &text, options)? })
}
