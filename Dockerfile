# `make image` builds the same image with no Docker engine; keep the two in step.
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
RUN CGO_ENABLED=0 GOOS=linux GOARCH=$TARGETARCH go build -trimpath -ldflags='-s -w' -o /synod ./cmd/node
RUN mkdir /empty

FROM scratch
COPY LICENSE /LICENSE
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /synod /usr/local/bin/synod
COPY --from=build --chown=65532:65532 /empty /var/lib/synod
USER 65532:65532
ENV PATH=/usr/local/bin
EXPOSE 7400 7500 7600 7600/udp
ENTRYPOINT ["/usr/local/bin/synod"]
