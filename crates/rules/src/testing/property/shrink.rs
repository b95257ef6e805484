//! Making a counterexample small.
//!
//! proptest's own shrinking changes one value at a time, which cannot simplify a key that two rows
//! must share. This also replaces a value everywhere at once, and goes on until nothing helps.

use super::space::{Case, Input};

/// A bound on the evaluations, for inputs far larger than the default.
const MOST_ATTEMPTS: usize = 20_000;

/// A case that still `fails`, from which no row can be dropped and no value made simpler.
pub fn shrink(inputs: &[Input], mut case: Case, mut fails: impl FnMut(&Case) -> bool) -> Case {
    let mut attempts = 0;
    let mut adopt = |case: &mut Case, smaller: Case| {
        attempts += 1;
        let is_better = attempts <= MOST_ATTEMPTS && smaller != *case && fails(&smaller);
        if is_better {
            *case = smaller;
        }
        is_better
    };
    // Every change drops a row or lowers a choice, so this ends.
    loop {
        let before = case.clone();
        for row in (0..case.len()).rev() {
            let mut smaller = case.clone();
            smaller.remove(row);
            adopt(&mut case, smaller);
        }
        let cells: Vec<_> = case
            .iter()
            .enumerate()
            .flat_map(|(row, draw)| (0..draw.choices.len()).map(move |column| (row, column)))
            .collect();
        for (row, column) in cells {
            let domain = &inputs[case[row].input].domains[column];
            let current = case[row].choices[column];
            for simpler in
                (0..current).filter(|&choice| !domain[..choice].contains(&domain[choice]))
            {
                let mut alone = case.clone();
                alone[row].choices[column] = simpler;
                let mut everywhere = case.clone();
                for draw in &mut everywhere {
                    for (choice, values) in draw.choices.iter_mut().zip(&inputs[draw.input].domains)
                    {
                        if values[*choice] == domain[current] {
                            *choice = values[..*choice]
                                .iter()
                                .position(|it| *it == domain[simpler])
                                .unwrap_or(*choice);
                        }
                    }
                }
                if adopt(&mut case, alone) || adopt(&mut case, everywhere) {
                    break;
                }
            }
        }
        if case == before {
            case.sort();
            return if fails(&case) { case } else { before };
        }
    }
}
