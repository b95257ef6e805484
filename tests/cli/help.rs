//! Every `--help` has an example that the command accepts, and every shell gets its completions.

use crate::sandbox::Sandbox;

/// The commands that a page of help lists.
fn subcommands(help: &str) -> Vec<&str> {
    let is_first_page = !help.contains("Global options:");
    let lists_commands = |heading: &str| match heading {
        "Options:" | "Example:" => false,
        other => other == "Commands:" || is_first_page && other.ends_with(':'),
    };
    let sections = help.split("\n\n").filter_map(|section| section.split_once('\n'));
    let listed = sections.filter(|it| lists_commands(it.0)).flat_map(|it| it.1.lines());
    let rows = listed.filter(|line| !line.starts_with("   "));
    rows.filter_map(|row| row.split_whitespace().next()).filter(|name| *name != "help").collect()
}

/// The arguments that a line of shell gives to `lifeworld`, if it runs it.
fn arguments(line: &str) -> Option<Vec<String>> {
    let (mut words, mut quote) = (vec![String::new()], None);
    for letter in line.chars() {
        match (quote, letter) {
            (None, '"' | '\'') => quote = Some(letter),
            (Some(open), _) if open == letter => quote = None,
            (None, ' ') => words.push(String::new()),
            _ => words.last_mut().unwrap().push(letter),
        }
    }
    let start = words.iter().position(|word| word == "lifeworld")? + 1;
    let is_shell = |word: &String| ["|", ">", "<", "&", "&&", "#", "\\"].contains(&word.as_str());
    let own = words.drain(start..).take_while(|word| !is_shell(word));
    Some(own.filter(|word| !word.is_empty()).collect())
}

#[test]
fn every_command_has_an_example_that_it_accepts() {
    let sandbox = Sandbox::new();
    let (mut unseen, mut mistakes) = (vec![String::new()], Vec::new());
    let mut pages = 0;
    // A map is read with the arguments.
    sandbox.write("export.yaml", "rows: [{kind: claims, subject: a, predicate: b, object: '{C}'}]");
    while let Some(command) = unseen.pop() {
        let help = sandbox.ok(&format!("{command} --help"));
        pages += 1;
        unseen.extend(subcommands(&help).iter().map(|name| format!("{command} {name}")));
        let section = help.lines().skip_while(|line| !line.starts_with("Example"));
        let examples =
            Vec::from_iter(section.filter(|it| it.starts_with("  ")).filter_map(arguments));
        if examples.is_empty() {
            mistakes.push(format!("`lifeworld{command} --help` has no example"));
        }
        for example in examples {
            // What comes before `--help` is checked, and nothing is run.
            let done = sandbox.bare_command().args(&example).arg("--help").output().unwrap();
            if !done.status.success() {
                mistakes.push(format!("{example:?}: {}", String::from_utf8_lossy(&done.stderr)));
            }
        }
    }
    assert!(mistakes.is_empty(), "{}", mistakes.join("\n"));
    assert!(pages > 50, "only {pages} pages of help were found");
}

#[test]
fn the_first_page_lists_commands_under_headings() {
    let help = Sandbox::new().ok("--help");
    let privacy = help.split("\n\n").find(|it| it.starts_with("Privacy:")).unwrap();
    assert_eq!(subcommands(privacy), ["consent", "policy", "erase"]);
    assert_eq!(subcommands(&help).last(), Some(&"completions"));
}

#[test]
fn completions_know_the_commands_and_their_flags() {
    let sandbox = Sandbox::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = sandbox.ok(&format!("completions {shell}"));
        assert!(script.contains("why-not") && script.contains("skip-invalid"), "{shell}");
    }
}
