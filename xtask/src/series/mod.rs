//! Choosing the method of `drift --series`, and measuring it by cross-validation.

mod generated;
mod score;

use std::fs;
use std::path::{Path, PathBuf};

use lifeworld_signals::series::{Method, change_points};
use lifeworld_signals::stats::mean;
use serde_json::Value;

use self::score::Score;
use crate::Result;

#[derive(clap::Args)]
pub struct Args {
    /// Holds a JSON file for each series, with its `values` and, as `annotators`, a list of the
    /// rows at which each one marked a change
    folder: PathBuf,
}

struct Annotated {
    values: Vec<f64>,
    annotators: Vec<Vec<usize>>,
}

/// What one method scored.
struct Trial {
    method: Method,
    annotated: Vec<Score>,
    generated: Score,
}

pub fn run(args: &Args) -> Result {
    let (annotated, generated) = (read(&args.folder)?, generated::all());
    let trials = Vec::from_iter(methods().into_iter().map(|method| {
        let score = |one: &Annotated| {
            let found = change_points(&one.values, &method).into_iter().map(|it| it.index);
            Score::of(&Vec::from_iter(found), one)
        };
        let generated = Score::mean(generated.iter().map(score));
        Trial { method, annotated: annotated.iter().map(score).collect(), generated }
    }));
    // Annotated and generated series count alike, and so do the two measures.
    let best_without = |left_out: Option<usize>| {
        let merit = |trial: &Trial| {
            let others = trial.annotated.iter().enumerate().filter(|it| Some(it.0) != left_out);
            mean(others.map(|it| it.1.sum())) + trial.generated.sum()
        };
        trials.iter().max_by(|a, b| merit(a).total_cmp(&merit(b))).ok_or("there is no method")
    };
    let held_out = (0..annotated.len()).map(|at| Ok(best_without(Some(at))?.annotated[at]));
    let held_out = Score::mean(held_out.collect::<Result<Vec<_>>>()?);

    println!(
        "{} methods, {} annotated series and {} generated ones",
        trials.len(),
        annotated.len(),
        generated.len()
    );
    println!("leaving out each annotated series in turn: {held_out}");
    let shipped = trials.iter().find(|it| it.method == Method::default());
    for (name, trial) in [("best", Some(best_without(None)?)), ("shipped", shipped)] {
        let Trial { method, annotated, generated } =
            trial.ok_or("the shipped method was not tried")?;
        println!("{name}: {method:?}");
        println!("  annotated: {}", Score::mean(annotated.iter().copied()));
        println!("  generated: {generated}");
    }
    Ok(())
}

fn methods() -> Vec<Method> {
    type Choice = (fn(&mut Method) -> &mut f64, &'static [f64]);
    let choices: [Choice; 6] = [
        (|it| &mut it.cut_price, &[2.5, 3.0]),
        (|it| &mut it.slope_price, &[1.0, 2.0, 3.0]),
        (|it| &mut it.least_share, &[0.004, 0.008, 0.012]),
        (|it| &mut it.most_assumed_noise, &[0.1, 0.3]),
        (|it| &mut it.most_wandering, &[0.25, 0.5, 1.0]),
        (|it| &mut it.bend_share, &[0.0, 0.5]),
    ];
    let mut all = vec![Method::default()];
    for (field, values) in choices {
        let with = |mut method: Method, value: f64| {
            *field(&mut method) = value;
            method
        };
        all =
            all.iter().flat_map(|&method| values.iter().map(move |&it| with(method, it))).collect();
    }
    all
}

fn read(folder: &Path) -> Result<Vec<Annotated>> {
    let entries = fs::read_dir(folder).map_err(|cause| format!("{}: {cause}", folder.display()))?;
    let mut paths = entries.map(|it| Ok(it?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|it| it == "json"));
    paths.sort();
    if paths.len() < 2 {
        return Err(format!("{} must hold at least two JSON files", folder.display()).into());
    }
    let placed = |path: &PathBuf| {
        read_one(path).map_err(|cause| format!("{}: {cause}", path.display()).into())
    };
    paths.iter().map(placed).collect()
}

fn read_one(path: &Path) -> Result<Annotated> {
    let mut file: serde_json::Map<String, Value> = serde_json::from_slice(&fs::read(path)?)?;
    let mut field = |name: &str| file.remove(name).ok_or(format!("it has no `{name}`"));
    let values: Vec<Option<f64>> = serde_json::from_value(field("values")?)?;
    let annotators: Vec<Vec<usize>> = serde_json::from_value(field("annotators")?)?;
    if values.is_empty() || annotators.is_empty() {
        return Err("it needs values and at least one annotator".into());
    } else if let Some(row) = annotators.iter().flatten().find(|&&row| row >= values.len()) {
        return Err(format!("row {row} is marked, but there are {} values", values.len()).into());
    }
    Ok(Annotated { values: values.iter().map(|it| it.unwrap_or(f64::NAN)).collect(), annotators })
}
