//! Guards against machine output, fragments, and sentences that do not state a present value.

/// No sentence that a person writes is longer.
const LONGEST_SENTENCE: usize = 600;

const MACHINE_MARKS: &[&str] = &["\":", "':", "{", "}", "=>", "::", "</", "/>", "`", "\u{fffd}"];
const FAILURE_WORDS: &str = "error errors exception traceback errno stderr panicked failed failure \
    fatal timeout invalid undefined null nan warn warning debug";
/// A value after one of these is supposed, wished for, denied or past.
const UNREAL_WORDS: &str = "if unless when whenever once until whether suppose supposing imagine \
    assume assuming pretend example hope hoping wish bet predict predicts expect expects think \
    thought guess doubt maybe perhaps will would could might should not never no false dreamt \
    dreamed said says claims target goal";
/// Anywhere in a sentence, these date it.
const OTHER_TIME_WORDS: &str = "yesterday ago tomorrow formerly previously";
/// After a value, these make it a difference, a bound or a rate.
const RELATIVE_WORDS: &str = "higher lower more less above below under over off cheaper short away \
    up down to or per each times of than ish fewer extra heavier lighter too";
/// Capitals that look like a ticker and are not one.
const COMMON_CAPITALS: &str = "AM PM OK NO YES THE AND BUT FOR NOT NOW ALL IT IS AT SO MY PS FYI \
    BTW NB RE TODO NOTE TOTAL SUM PRICE FEE FEES TAX VAT TIP RENT BILL LUNCH SALE ONLY PAID DUE \
    CASH MSRP RRP HTTP HTTPS ISO RFC API URL ID ETA INFO MAX MIN USD US";

fn lists(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed.eq_ignore_ascii_case(word))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !(c.is_alphanumeric() || "'’".contains(c))).filter(|it| !it.is_empty())
}

/// The sentences of `text` that may state something, leaving out code, data and errors.
pub fn statements(text: &str) -> impl Iterator<Item = &str> {
    let (mut in_code, mut in_trace, mut depth) = (false, false, 0usize);
    let is_prose = move |line: &&str| {
        let trimmed = line.trim();
        let fences = trimmed.matches("```").count();
        in_code ^= fences % 2 == 1;
        let is_failure = |word: &str| {
            lists(FAILURE_WORDS, word) || word.ends_with("Error") || word.ends_with("Exception")
        };
        // What is indented under an error belongs to it.
        in_trace = words(line).any(is_failure) || (in_trace && line.starts_with([' ', '\t']));
        let in_data = depth > 0 || trimmed.starts_with("[\"");
        depth += line.matches(['{', '[']).count();
        depth = depth.saturating_sub(line.matches(['}', ']']).count());
        let is_machine = MACHINE_MARKS.iter().any(|mark| line.contains(mark));
        !(in_code || in_trace || in_data || is_machine)
    };
    text.lines().filter(is_prose).flat_map(sentences).filter(|sentence| {
        sentence.len() <= LONGEST_SENTENCE
            && !sentence.contains('?')
            && !is_about_another_time(sentence)
    })
}

fn sentences(line: &str) -> Vec<&str> {
    let ends = line.match_indices(['.', '!', '?', ';']).map(|(index, _)| index + 1);
    let ends = ends.filter(|&end| line[end..].starts_with(' ')).chain([line.len()]);
    let mut start = 0;
    ends.map(|end| line[std::mem::replace(&mut start, end)..end].trim()).collect()
}

fn is_about_another_time(sentence: &str) -> bool {
    let words: Vec<_> = words(sentence).collect();
    let is_year = |word: &str| word.parse().is_ok_and(|year: u16| (1900..2200).contains(&year));
    // "Up from yesterday" only compares with another time.
    let compares = |index: usize| index > 0 && lists("from since than on", words[index - 1]);
    words.iter().enumerate().any(|(index, word)| {
        let next = words.get(index + 1).copied().unwrap_or("");
        let dates = lists(OTHER_TIME_WORDS, word)
            || (lists("last next", word) && lists("week month year", next))
            || (lists("in by", word) && is_year(next));
        dates && !compares(index)
    })
}

/// Whether a match that follows `before` is asserted, and starts a word of its own.
pub fn starts_cleanly(before: &str) -> bool {
    let is_unreal =
        |word: &str| lists(UNREAL_WORDS, word) || word.ends_with("n't") || word.ends_with("n’t");
    let is_quoted = before.matches(['"', '“', '”']).count() % 2 == 1;
    // In "0.5 BTC at $300" the price may be that of the lot.
    let follows_amount = before.trim_end().ends_with(|c: char| c.is_ascii_digit())
        && !before.split_whitespace().next_back().is_some_and(|it| it.starts_with(['$', '€', '£']));
    let is_glued = before.ends_with(['/', '_', '-', '.', '=']);
    !(is_glued || is_quoted || follows_amount || words(before).any(is_unreal))
}

/// Whether a value that `after` follows is whole, and stands by itself.
pub fn ends_cleanly(after: &str) -> bool {
    let mut letters = after.chars();
    match (letters.next(), letters.next()) {
        (None, _) => true,
        (Some(' '), Some(next)) if next.is_ascii_digit() => false,
        (Some(' '), _) => {
            let next = after.trim_start();
            let continues_range = next.strip_prefix(['-', '–']).is_some_and(|rest| {
                rest.trim_start().starts_with(|c: char| c.is_ascii_digit() || "$€£".contains(c))
            });
            let word = next.split(|c: char| !c.is_alphabetic()).next().unwrap_or("");
            !continues_range && !lists(RELATIVE_WORDS, word)
        }
        // A comma with nothing after it is where a longer number was cut off.
        (Some(','), next) => next == Some(' '),
        (Some('.' | ';' | '!' | ')' | '*'), next) => {
            next.is_none_or(|next| !next.is_alphanumeric() && next != '.')
        }
        (Some(mark), _) => mark == '—',
    }
}

pub fn is_common_capitals(entity: &str) -> bool {
    entity.chars().all(char::is_uppercase) && lists(COMMON_CAPITALS, entity)
}
