fn main() -> std::process::ExitCode {
    lifeworld_cli::main()
}
