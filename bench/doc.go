// Package bench measures speed and reliability on real trees. Nothing in it runs in the ordinary tests.
package bench
