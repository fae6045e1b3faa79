//! Finds the tools that build and test the page, and installs missing ones in the user's cache.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

use crate::shell::{read, root, run, step};

const WASM_TARGET: &str = "wasm32-unknown-unknown";
/// Must equal the version of the `wasm-bindgen` crate in `Cargo.toml`.
const WASM_BINDGEN: &str = "0.2.130";
const GECKODRIVER: &str = "0.36.0";
const TRUNK: &str = "0.21.14";
/// Trunk's locked libdeflate asks for a CPU feature that GCC 16 no longer knows. These leave out
/// the code that does.
const TRUNK_CFLAGS: &str = "-DLIBDEFLATE_ASSEMBLER_DOES_NOT_SUPPORT_AVX512VNNI \
                            -DLIBDEFLATE_ASSEMBLER_DOES_NOT_SUPPORT_VPCLMULQDQ";
/// conda-forge has no wasm standard library for older compilers, so its own comes along.
const CONDA_RUST: [&str; 2] = ["rust=1.96.0", "rust-std-wasm32-unknown-unknown=1.96.0"];
const CONDAS: [&str; 3] = ["micromamba", "mamba", "conda"];
/// The headless shell starts a tab several times as fast as the whole browser.
const BROWSERS: [&str; 4] =
    ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];

/// The tools on `PATH`, behind those in the cache.
pub struct Tools {
    cache: PathBuf,
}

impl Tools {
    pub fn new() -> Result<Self> {
        let cache = ["XDG_CACHE_HOME", "LOCALAPPDATA"]
            .into_iter()
            .find_map(env::var_os)
            .map(PathBuf::from)
            .or_else(|| Some(env::home_dir()?.join(".cache")))
            .context("cannot find a cache folder: set XDG_CACHE_HOME")?;
        Ok(Self { cache: cache.join("wavepass/tools") })
    }

    /// A command that runs at the top of the checkout and sees the cached tools.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.find(program).unwrap_or_else(|| program.into()));
        // `CARGO` names the cargo that runs us, which may not be the one that can build wasm.
        command.current_dir(root()).env_remove("CARGO");
        if let Ok(path) = env::join_paths(self.search_path()) {
            command.env("PATH", path);
        }
        command
    }

    fn find(&self, program: &str) -> Option<PathBuf> {
        let endings: &[&str] = if cfg!(windows) { &["exe", "cmd"] } else { &[""] };
        self.search_path()
            .iter()
            .flat_map(|folder| endings.iter().map(|end| folder.join(program).with_extension(end)))
            .find(|file| file.is_file())
    }

    fn search_path(&self) -> Vec<PathBuf> {
        let inherited = env::var_os("PATH").unwrap_or_default();
        let cached = ["bin", "trunk/bin", "rust/bin", "geckodriver/bin"]
            .map(|folder| self.cache.join(folder));
        // wasm-opt is an npm package, so that the lock file fixes the size of the download.
        let npm = root().join("node_modules/.bin");
        [npm].into_iter().chain(cached).chain(env::split_paths(&inherited)).collect()
    }

    /// Makes sure of everything that Trunk needs.
    pub fn install_for_page(&self) -> Result<()> {
        self.install_node_modules()?;
        self.install_wasm_target()?;
        if self.find("trunk").is_none() {
            self.conda_install("trunk", &[&format!("trunk={TRUNK}")]);
        }
        if self.find("trunk").is_none() {
            // It downloads nothing for us, so it needs no TLS.
            let mut install = self.cargo_install("trunk", TRUNK);
            run(install.args(["--locked", "--no-default-features"]).env("CFLAGS", TRUNK_CFLAGS))
                .context("cannot build Trunk. Put one from https://trunkrs.dev on PATH")?;
        }
        let version = read(self.command("wasm-bindgen").arg("--version")).unwrap_or_default();
        if version.split_whitespace().nth(1) != Some(WASM_BINDGEN) {
            let mut install = self.cargo_install("wasm-bindgen-cli", WASM_BINDGEN);
            run(install.args(["--bin", "wasm-bindgen"]))?;
        }
        Ok(())
    }

    pub fn install_node_modules(&self) -> Result<()> {
        let modified = |file| fs::metadata(root().join(file)).and_then(|file| file.modified()).ok();
        if modified("node_modules/.package-lock.json") >= modified("package-lock.json") {
            return Ok(());
        }
        if self.find("npm").is_none() {
            bail!("the page needs Node.js 20 or later, with npm: see https://nodejs.org");
        }
        step("Installing the npm packages");
        run(self.command("npm").arg("ci"))
    }

    fn has_wasm_target(&self) -> bool {
        read(self.command("rustc").args(["--print", "target-libdir", "--target", WASM_TARGET]))
            .is_ok_and(|folder| Path::new(folder.trim()).is_dir())
    }

    fn install_wasm_target(&self) -> Result<()> {
        if self.has_wasm_target() {
            return Ok(());
        }
        step("Installing Rust's wasm target with rustup");
        if let Err(error) = run(self.command("rustup").args(["target", "add", WASM_TARGET])) {
            eprintln!("{error:#}");
        }
        if !self.has_wasm_target() {
            self.conda_install("rust", &CONDA_RUST);
        }
        if !self.has_wasm_target() {
            bail!("Rust cannot build wasm here. Run:\n\n    rustup target add {WASM_TARGET}");
        }
        Ok(())
    }

    /// Takes prebuilt packages from conda-forge if the user has a client for it. The caller checks
    /// what arrived, since there are other ways to get each tool.
    fn conda_install(&self, folder: &str, packages: &[&str]) {
        let Some(conda) = CONDAS.into_iter().find(|conda| self.find(conda).is_some()) else {
            return;
        };
        step(&format!("Installing {} from conda-forge", packages.join(" and ")));
        let mut create = self.command(conda);
        create.args(["create", "--yes", "--override-channels", "-c", "conda-forge", "-p"]);
        if let Err(error) = run(create.arg(self.cache.join(folder)).args(packages)) {
            eprintln!("{error:#}");
        }
    }

    fn cargo_install(&self, package: &str, version: &str) -> Command {
        step(&format!("Building {package} {version}, once; it takes a few minutes"));
        let mut cargo = Command::new("cargo");
        // Light optimisation halves the wait, and these tools run for a second or two.
        cargo
            .envs([("CARGO_PROFILE_RELEASE_OPT_LEVEL", "1"), ("CARGO_PROFILE_RELEASE_LTO", "off")]);
        cargo
            .args(["install", package, "--force", "--version", version, "--root"])
            .arg(&self.cache);
        cargo
    }

    /// What drives Firefox in the tests. Debian has the browser, but not this.
    pub fn install_geckodriver(&self) -> Result<()> {
        let is_missing =
            || self.find("firefox-esr").is_some() && self.find("geckodriver").is_none();
        if is_missing() {
            self.conda_install("geckodriver", &["geckodriver"]);
        }
        if is_missing() {
            run(&mut self.cargo_install("geckodriver", GECKODRIVER))?;
        }
        Ok(())
    }

    /// The Chromium for the tests, or `None` once Playwright has installed its own.
    pub fn install_browser(&self) -> Result<Option<PathBuf>> {
        let chosen = env::var_os("CHROMIUM").map(PathBuf::from);
        let browser = chosen.or_else(|| BROWSERS.into_iter().find_map(|name| self.find(name)));
        if browser.is_none() {
            step("Installing Playwright's Chromium");
            run(self.command("npx").args(["playwright", "install", "chromium"])).context(
                "the tests need Chromium. Run `sudo apt-get install chromium-headless-shell`, or set CHROMIUM",
            )?;
        }
        Ok(browser)
    }
}
