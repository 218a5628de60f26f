//! Finds libvmafx: in the folder that VMAFX_LIB_DIR names, else through pkg-config.

use std::env;
use std::process::{exit, Command};

fn variable(name: &str) -> Option<String> {
    println!("cargo:rerun-if-env-changed={name}");
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// None for a folder that the linker searches anyway.
fn ask_pkg_config() -> Result<Option<String>, String> {
    for name in ["PKG_CONFIG_PATH", "PKG_CONFIG_LIBDIR", "PKG_CONFIG_SYSROOT_DIR"] {
        variable(name);
    }
    let program = variable("PKG_CONFIG").unwrap_or_else(|| "pkg-config".into());
    let answer = Command::new(&program)
        .args(["--libs-only-L", "vmafx"])
        .output()
        .map_err(|cause| format!("cannot run {program}: {cause}"))?;
    if !answer.status.success() {
        return Err(String::from_utf8_lossy(&answer.stderr).trim().into());
    }
    let flag = String::from_utf8_lossy(&answer.stdout);
    Ok(flag.trim().strip_prefix("-L").map(|folder| folder.replace("\\ ", " ")))
}

fn main() {
    // Documentation links nothing, and docs.rs has no libvmafx.
    if variable("DOCS_RS").is_some() {
        return;
    }
    match variable("VMAFX_LIB_DIR").map_or_else(ask_pkg_config, |folder| Ok(Some(folder))) {
        Ok(Some(folder)) => println!("cargo:rustc-link-search=native={folder}"),
        Ok(None) => {}
        Err(cause) => {
            eprintln!(
                "{cause}\nlibvmafx was not found: install it, or set VMAFX_LIB_DIR to its folder"
            );
            exit(1);
        }
    }
    println!("cargo:rustc-link-lib=dylib=vmafx");
}
