name: quarkus-warren
title: Warren
version: dev
nav:
  - modules/ROOT/nav.adoc
