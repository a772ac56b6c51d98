package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	shellBlock   = regexp.MustCompile("(?s)```sh\n(.*?)```")
	shownCommand = regexp.MustCompile(`(?m)(?:^|&& )market-grid ([^#&\n]*)`)
	shellWord    = regexp.MustCompile(`'[^']*'|\S+`)
)

// Most of these need other machines, so they are only parsed. The other tests run their like.
func TestCommandsThatTheDocsShowAreUnderstood(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	shown := 0
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, block := range shellBlock.FindAllStringSubmatch(string(text), -1) {
			for _, line := range shownCommand.FindAllStringSubmatch(block[1], -1) {
				words := shellWord.FindAllString(line[1], -1)
				for i := range words {
					words[i] = strings.Trim(words[i], "'")
				}
				c, rest, err := rootCommand().Find(words)
				if err == nil {
					err = c.ParseFlags(rest)
				}
				if err == nil {
					err = c.ValidateArgs(c.Flags().Args())
				}
				if shown++; err != nil {
					t.Errorf("%s: market-grid %s: %v", page, line[1], err)
				}
			}
		}
	}
	if shown == 0 {
		t.Error("no command was found")
	}
}
