//! The first page of `--help`, which lists the commands under headings. clap has only one for them.

use clap::CommandFactory;

use crate::commands::HEADINGS;

/// The command line's definition, with that page.
pub fn command() -> clap::Command {
    let command = crate::Arguments::command();
    let (header, literal) = (command.get_styles().get_header(), command.get_styles().get_literal());
    let width = command.get_subcommands().map(|it| it.get_name().len()).max().unwrap_or(0);
    let mut page = "{about}\n\n{usage-heading} {usage}\n".to_owned();
    let mut rows = command.get_subcommands().map(|it| {
        let about = it.get_about().map(ToString::to_string).unwrap_or_default();
        format!("  {literal}{:width$}{literal:#}  {about}\n", it.get_name())
    });
    for (heading, count) in HEADINGS {
        page += &format!("\n{header}{heading}:{header:#}\n");
        page.extend(rows.by_ref().take(*count));
    }
    drop(rows);
    page += &format!("\n{header}Options:{header:#}\n{{options}}{{after-help}}");
    command.help_template(page)
}
