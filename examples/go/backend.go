package main

import (
	"io"
	"net/http"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// tokenEndpoint is all that a backend adds for Synod. A real one takes the user
// from its own session; here everybody is Ana.
func tokenEndpoint(secret string) http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("POST /token", func(w http.ResponseWriter, _ *http.Request) {
		claims := jwt.MapClaims{"sub": "ana", "spaces": []string{"team-demo"}, "exp": time.Now().Add(15 * time.Minute).Unix()}
		token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(secret))
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		_, _ = io.WriteString(w, token)
	})
	return routes
}
