//! Damaged files are read or refused, briefly, and never with a panic.

use proptest::prelude::*;
use proptest::sample::Index;

use super::*;

const JSON: &str = r#"{"subject": "a", "predicate": "b", "object": "é\n", "flags": {"x": true},
"validity_interval": {"start": "3 May 2020"}}"#;

fn samples() -> Vec<Vec<u8>> {
    let line = JSON.replace('\n', " ");
    let texts = [
        TIDY.repeat(6),
        "entity;value;timestamp\nscale;\"1.234,5\";13/02/2020 9:00 PM\n".repeat(12),
        format!("{line}\n").repeat(6),
        format!("[{}{JSON}]", format!("{JSON},").repeat(6)),
        format!("claims:\n- &a {line}\n- *a\n"),
    ];
    texts.map(String::into_bytes).into()
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn damage_is_survived(
        mut file in prop::sample::select(samples()),
        edits in prop::collection::vec((any::<Index>(), 0..3_usize, "[\",;:{}\\[\\]\\\\\r\n0é]{0,2}", any::<Option<u8>>()), 1..6),
    ) {
        for (index, removed, text, byte) in edits {
            let at = index.index(file.len());
            file.splice(at..file.len().min(at + removed), text.bytes().chain(byte));
        }
        let messages = match read_with(file, &options()) {
            Ok(batch) => [shown(&batch.bad_rows), shown(&batch.warnings)].concat(),
            Err(refusal) => vec![refusal],
        };
        for message in messages {
            prop_assert!(message.len() < 2000 && !message.contains(char::is_control), "{message}");
        }
    }
}
